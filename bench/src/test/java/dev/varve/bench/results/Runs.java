package dev.varve.bench.results;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads figures from a folder of runs. Each run has its output in {@code NAME.txt}, and a run of
 * the lab has its reports in the folder {@code NAME}. JMH's scores are in {@code NAME.csv}. A step
 * is named {@code STEP} or {@code CONFIG/STEP}.
 */
record Runs(Path folder) {
  boolean has(String run) {
    return Files.exists(folder.resolve(run + ".txt"));
  }

  /** Varve's rate over its peer's, with the range of the pairs. */
  String ratio(String run, String step) {
    Map<String, String> peer = peer(run, step);
    double least = number(peer, "varve_ratio_min");
    double greatest = number(peer, "varve_ratio_max");
    return ratio(medianRatio(run, step))
        + (least < greatest ? " (" + ratio(least) + " to " + ratio(greatest) + ")" : "")
        + (peer.get("varve_verdict").equals("undecided") ? " ?" : "");
  }

  double medianRatio(String run, String step) {
    return number(peer(run, step), "varve_ratio_median");
  }

  /** A column of report.tsv for Varve and for its peer. */
  String pair(String run, String step, String column) {
    return figure(number(varve(run, step), column))
        + " / "
        + figure(number(peer(run, step), column));
  }

  String quotient(String run, String step, String column) {
    return ratio(number(varve(run, step), column) / number(peer(run, step), column));
  }

  /** The least and the greatest of Varve's rates over an older version's. */
  String overOlderVersion(List<String> runs, String step) {
    DoubleSummaryStatistics ratios =
        runs.stream()
            .map(run -> row(run, step, it -> it.get("engine").startsWith("varve@")))
            .mapToDouble(older -> 1 / number(older, "relative_qps"))
            .summaryStatistics();
    return ratio(ratios.getMin()) + " to " + ratio(ratios.getMax());
  }

  /** A column of findings.tsv. The measure is named as a step is. */
  String finding(String run, String column, String measure) {
    return figure(
        number(
            only(run + "/findings.tsv", "\t", measure, it -> isNamed(it, "measure", measure)),
            column));
  }

  /** Takes the end of a benchmark's name, followed by parameters as {@code NAME=VALUE}. */
  String score(String run, List<String> words) {
    Predicate<Map<String, String>> wanted =
        row -> row.get("Benchmark").endsWith("." + words.getFirst());
    for (String parameter : words.subList(1, words.size())) {
      String[] parts = parameter.split("=", 2);
      wanted = wanted.and(row -> parts[1].equals(row.get("Param: " + parts[0])));
    }
    return figure(number(only(run + ".csv", ",", String.join(" ", words), wanted), "Score"));
  }

  /** The first group of a pattern in a run's output. */
  String text(String run, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(read(folder.resolve(run + ".txt")));
    if (!found.find()) {
      throw new IllegalArgumentException("The output of " + run + " lacks " + pattern);
    }
    return found.group(1);
  }

  private Map<String, String> varve(String run, String step) {
    return row(run, step, it -> it.get("engine").equals("varve"));
  }

  /** The lab gives a ratio only to the engine that it compares Varve with. */
  private Map<String, String> peer(String run, String step) {
    return row(run, step, it -> !it.get("varve_ratio_median").equals("NA"));
  }

  private Map<String, String> row(String run, String step, Predicate<Map<String, String>> wanted) {
    return only(
        run + "/report.tsv", "\t", step, it -> isNamed(it, "step", step) && wanted.test(it));
  }

  private Map<String, String> only(
      String file, String separator, String name, Predicate<Map<String, String>> wanted) {
    List<String[]> lines =
        read(folder.resolve(file))
            .replace("\"", "")
            .lines()
            .map(it -> it.split(separator, -1))
            .toList();
    String[] header = lines.getFirst();
    List<Map<String, String>> rows =
        lines.stream()
            .skip(1)
            .map(cells ->
                IntStream.range(0, header.length)
                    .boxed()
                    .collect(Collectors.toMap(i -> header[i], i -> cells[i])))
            .filter(wanted)
            .toList();
    if (rows.size() != 1) {
      throw new IllegalArgumentException(
          "%s has %d rows for %s".formatted(file, rows.size(), name));
    }
    return rows.getFirst();
  }

  private static boolean isNamed(Map<String, String> row, String column, String name) {
    return name.equals(row.get(column)) || name.equals(row.get("config") + "/" + row.get(column));
  }

  private static double number(Map<String, String> row, String column) {
    return Double.parseDouble(row.getOrDefault(column, "no column " + column));
  }

  private static String ratio(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  /** Three significant digits, since no figure here is known better. */
  private static String figure(double value) {
    return value < 10
        ? ratio(value)
        : String.format(
            Locale.ROOT,
            value < 100 ? "%.1f" : "%,.0f",
            BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

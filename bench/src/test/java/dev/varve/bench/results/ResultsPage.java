package dev.varve.bench.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes docs/lab/results.md from a template and a folder of runs. It first makes the runs that the
 * folder lacks, by the commands in the template's own table. If runs are named, it makes only
 * those, and a line that needs any other run that is missing keeps its figures.
 *
 * <p>The template has these placeholders:
 *
 * <pre>
 * {{ratio RUN STEP}}               Varve's rate over its peer's
 * {{pair RUN STEP COLUMN}}         a column of report.tsv, for Varve and its peer
 * {{quotient RUN STEP COLUMN}}     the same as one figure
 * {{older RUN,RUN STEP}}           Varve's rate over an older version's
 * {{finding RUN COLUMN MEASURE}}   a column of findings.tsv
 * {{findings RUN MEASURE}}         the same for Varve and RocksDB
 * {{score RUN METHOD NAME=VALUE}}  JMH's score for a method, with any number of parameters
 * {{text RUN PATTERN}}             the first group of a pattern in the run's output
 * </pre>
 */
final class ResultsPage {
  static final Path TEMPLATE = Path.of("bench/src/test/resources/results.template");
  static final Path PAGE = Path.of("docs/lab/results.md");

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(\\w+) (\\S+) (.+?)}}");
  private static final Pattern RUN = Pattern.compile("(?m)^\\| `([\\w-]+)` \\| `(\\./.+)` \\|$");
  private static final Pattern NO_JEMALLOC =
      Pattern.compile("(?m)^rocksdb +allocator: system|jemalloc: false");

  private ResultsPage() {}

  /** Takes the folder of runs, and any names of runs. The working directory is the checkout. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Runs runs = new Runs(Files.createDirectories(Path.of(arguments[0])));
    Map<String, String> commands = new LinkedHashMap<>();
    RUN.matcher(Files.readString(TEMPLATE))
        .results()
        .forEach(run -> commands.put(run.group(1), run.group(2)));
    List<String> named = List.of(arguments).subList(1, arguments.length);
    if (!commands.keySet().containsAll(named)) {
      throw new IllegalArgumentException("The runs are " + commands.keySet() + ", not " + named);
    }
    for (String name : named.isEmpty() ? commands.keySet() : named) {
      if (!runs.has(name)) {
        run(runs.folder(), name, commands.get(name));
      }
      requireJemalloc(runs.folder(), name); // Stop before the next run is wasted too.
    }
    for (String name : commands.keySet().stream().filter(runs::has).toList()) {
      requireJemalloc(runs.folder(), name);
    }
    Files.write(PAGE, update(Files.readAllLines(TEMPLATE), Files.readAllLines(PAGE), runs));
    if (SpeedChart.RUNS.stream().allMatch(runs::has)) {
      Files.writeString(PAGE.resolveSibling("speed.svg"), SpeedChart.of(runs));
    }
  }

  /** The lab goes on without jemalloc, and the page would then overstate Varve's lead. */
  static void requireJemalloc(Path folder, String run) throws IOException {
    Path output = folder.resolve(run + ".txt");
    if (NO_JEMALLOC.matcher(Files.readString(output)).find()) {
      throw new IllegalArgumentException(
          "RocksDB had no jemalloc in the run %s. Install it (libjemalloc2 on Debian), and delete %s"
              .formatted(run, output));
    }
  }

  /** Fills each line whose runs are there, and takes the others from the page. */
  static List<String> update(List<String> template, List<String> page, Runs runs) {
    List<String> lines = new ArrayList<>();
    for (String line : template) {
      int index = lines.size();
      if (runsOf(line).allMatch(runs::has)) {
        lines.add(fill(line, runs));
      } else if (index < page.size() && page.get(index).matches(patternOf(line))) {
        lines.add(page.get(index));
      } else {
        throw new IllegalArgumentException(
            "Line %d is not on the page yet, and needs the runs %s"
                .formatted(index + 1, runsOf(line).distinct().toList()));
      }
    }
    return lines;
  }

  /** Matches a line of the template with any figures in it. */
  static String patternOf(String line) {
    return Stream.of(PLACEHOLDER.split(line, -1))
        .map(Pattern::quote)
        .collect(Collectors.joining("[\\d.,/()? to]+"));
  }

  static String fill(String template, Runs runs) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            it -> Matcher.quoteReplacement(figure(runs, it.group(1), it.group(2), it.group(3))));
  }

  private static Stream<String> runsOf(String line) {
    return PLACEHOLDER.matcher(line).results().flatMap(it -> Stream.of(it.group(2).split(",", -1)));
  }

  private static String figure(Runs runs, String kind, String run, String rest) {
    String[] words = rest.split(" ", 2);
    return switch (kind) {
      case "ratio" -> runs.ratio(run, rest);
      case "pair" -> runs.pair(run, words[0], words[1]);
      case "quotient" -> runs.quotient(run, words[0], words[1]);
      case "older" -> runs.overOlderVersion(List.of(run.split(",", -1)), rest);
      case "finding" -> runs.finding(run, words[0], words[1]);
      case "findings" ->
          runs.finding(run, "varve", rest) + " / " + runs.finding(run, "rocksdb", rest);
      case "score" -> runs.score(run, List.of(rest.split(" ", -1)));
      case "text" -> runs.text(run, rest);
      default -> throw new IllegalArgumentException("No placeholder is called " + kind);
    };
  }

  /** The output gets its name only after success, so a run that was cut short is made again. */
  private static void run(Path folder, String name, String command)
      throws IOException, InterruptedException {
    System.err.println(name + ": " + command);
    Path partial = folder.resolve(name + ".partial");
    String more =
        (command.startsWith("./varve bench") ? " --extend 1 --out \"$0\"" : "")
            + (command.startsWith("./varve jmh") ? " -rf csv -rff \"$0.csv\"" : "")
            + (command.startsWith("./build") ? " -am -Dsurefire.failIfNoSpecifiedTests=false" : "");
    int status =
        new ProcessBuilder("sh", "-uc", command + more, folder.resolve(name).toString())
            .redirectErrorStream(true)
            .redirectOutput(partial.toFile())
            .start()
            .waitFor();
    if (status != 0) {
      throw new IOException("The run " + name + " failed. Its output is in " + partial);
    }
    Files.move(partial, folder.resolve(name + ".txt"));
  }
}

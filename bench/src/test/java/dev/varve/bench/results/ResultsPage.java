package dev.varve.bench.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes docs/lab/results.md from a template and a folder of runs. It first makes the runs that the
 * folder lacks, by the commands in the template's own table. The template has these placeholders:
 *
 * <pre>
 * {{ratio RUN STEP}}               Varve's rate over its peer's
 * {{pair RUN STEP COLUMN}}         a column of report.tsv, for Varve and its peer
 * {{quotient RUN STEP COLUMN}}     the same as one figure
 * {{older RUN,RUN STEP}}           Varve's rate over an older version's
 * {{finding RUN COLUMN MEASURE}}   a column of findings.tsv
 * {{text RUN PATTERN}}             the first group of a pattern in the run's output
 * </pre>
 */
final class ResultsPage {
  static final Path TEMPLATE = Path.of("bench/src/test/resources/results.template");
  static final Path PAGE = Path.of("docs/lab/results.md");
  static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(\\w+) (\\S+) (.+?)}}");

  private static final Pattern RUN = Pattern.compile("(?m)^\\| `([\\w-]+)` \\| `(\\./.+)` \\|$");

  private ResultsPage() {}

  /** Takes the folder of runs. The working directory is the checkout. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    String template = Files.readString(TEMPLATE);
    for (MatchResult run : RUN.matcher(template).results().toList()) {
      runIfMissing(folder, run.group(1), run.group(2));
    }
    Runs runs = new Runs(folder);
    Files.writeString(PAGE, fill(template, runs));
    Files.writeString(PAGE.resolveSibling("speed.svg"), SpeedChart.of(runs));
  }

  static String fill(String template, Runs runs) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            it -> Matcher.quoteReplacement(figure(runs, it.group(1), it.group(2), it.group(3))));
  }

  private static String figure(Runs runs, String kind, String run, String rest) {
    String[] words = rest.split(" ", 2);
    return switch (kind) {
      case "ratio" -> runs.ratio(run, rest);
      case "pair" -> runs.pair(run, words[0], words[1]);
      case "quotient" -> runs.quotient(run, words[0], words[1]);
      case "older" -> runs.overOlderVersion(List.of(run.split(",", -1)), rest);
      case "finding" -> runs.finding(run, words[0], words[1]);
      case "text" -> runs.text(run, rest);
      default -> throw new IllegalArgumentException("No placeholder is called " + kind);
    };
  }

  /** The output gets its name only after success, so a run that was cut short is made again. */
  private static void runIfMissing(Path folder, String name, String command)
      throws IOException, InterruptedException {
    Path output = folder.resolve(name + ".txt");
    if (Files.exists(output)) {
      return;
    }
    System.err.println(name + ": " + command);
    Path partial = folder.resolve(name + ".partial");
    String more =
        command.startsWith("./varve bench")
            ? " --extend 1 --out \"$0\""
            : " -am -Dsurefire.failIfNoSpecifiedTests=false";
    int status =
        new ProcessBuilder("sh", "-uc", command + more, folder.resolve(name).toString())
            .redirectErrorStream(true)
            .redirectOutput(partial.toFile())
            .start()
            .waitFor();
    if (status != 0) {
      throw new IOException("The run " + name + " failed. Its output is in " + partial);
    }
    Files.move(partial, output);
  }
}

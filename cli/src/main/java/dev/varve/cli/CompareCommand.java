package dev.varve.cli;

import static dev.varve.cli.UsageException.require;

import dev.varve.bench.compare.Comparison;
import dev.varve.bench.compare.ComparisonText;
import dev.varve.bench.compare.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = "Compares saved benchmark runs, and exits with 1 if a step has regressed.",
    footer = {
      "%nSteps are matched by engine, configuration and name. If both runs have one",
      "configuration, its name is ignored, so different set-ups can be compared.",
      "%n--json prints an object for each NEW, with the fields new, unfinished and",
      "steps. A step has relative_qps, margin (a factor), verdict and moves.",
      "%nExamples:",
      "  varve compare before after",
      "  varve compare v1 v2 v3 --engines varve --threshold 10"
    })
final class CompareCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "BASE",
      description = "A folder that varve bench --out wrote, or a folder of such repeats.")
  private Path baseFolder = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "NEW",
      description = "The runs to compare with BASE, in the same form.")
  private List<Path> newFolders = List.of();

  @Option(
      names = "--threshold",
      paramLabel = "PERCENT",
      defaultValue = "5",
      description = "The change of rate that counts as none (default: ${DEFAULT-VALUE}).")
  private double thresholdPercent;

  @Option(
      names = "--engines",
      paramLabel = "NAME",
      split = ",",
      description =
          "Compare only these engines (default: all). An engine that did not change shows how"
              + " much the machine did.")
  private List<String> engines = List.of();

  @Mixin private JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException {
    require(
        thresholdPercent >= 0 && thresholdPercent < 100, "--threshold must be from 0 to below 100");
    Version base = read(baseFolder);
    List<Comparison> comparisons = new ArrayList<>();
    for (Path folder : newFolders) {
      comparisons.add(new Comparison(base, read(folder), engines, thresholdPercent / 100));
    }
    json.print(
        comparisons.stream().map(Comparison::toJson).toList(),
        new ComparisonText(base, comparisons).toString());
    return comparisons.stream().anyMatch(it -> it.regressions() > 0 || it.isUnfinished())
        ? ExitCode.REGRESSED
        : ExitCode.OK;
  }

  private static Version read(Path folder) throws IOException {
    PathChecks.requireFolder(folder, "results");
    return Version.read(folder);
  }
}

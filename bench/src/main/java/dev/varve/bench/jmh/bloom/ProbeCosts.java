package dev.varve.bench.jmh.bloom;

import dev.varve.bench.text.TextTable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;

/**
 * The table that gives the cost of a probe in comparisons, from a run of {@link BloomBenchmark}.
 */
public final class ProbeCosts {
  private static final String HEADINGS =
      "Access Order Filters Bits Harness Probe Comparison Ratio Ratio<" + ProbeCost.BOUND;

  private ProbeCosts() {}

  /** Has a row for each comparison whose probe and harness ran too, and is empty without any. */
  public static String describe(Collection<RunResult> results) {
    TextTable table = new TextTable(column -> column < 2 || column == 8);
    table.add(HEADINGS.split(" ", -1));
    boolean priced = false;
    for (RunResult comparison : named("compareKeys", results).toList()) {
      List<String> settings = settings(comparison);
      List<RunResult> alike = results.stream().filter(it -> settings(it).equals(settings)).toList();
      double[] compared = forkTimes(Stream.of(comparison));
      double[] probe = forkTimes(named("probe", alike));
      double[] harness = forkTimes(named("harness", alike));
      if (probe.length > 0 && harness.length > 0) {
        priced = true;
        ProbeCost cost = ProbeCost.of(probe, compared, harness);
        table.add(
            settings.get(0),
            comparison.getParams().getParam("order"),
            settings.get(1),
            settings.get(2),
            format(mean(harness)),
            format(mean(probe) - mean(harness)),
            format(mean(compared) - mean(harness)),
            cost.describe(),
            cost.verdict());
      }
    }
    String title = "A Bloom probe in comparisons, less the harness, with intervals of ";
    return priced ? "\n" + title + Math.round(100 * ProbeCost.CONFIDENCE) + "%:\n" + table : "";
  }

  private static Stream<RunResult> named(String method, Collection<RunResult> results) {
    String name = BloomBenchmark.class.getName() + "." + method;
    return results.stream()
        .filter(it -> it.getParams().getMode() == Mode.AverageTime)
        .filter(it -> it.getParams().getBenchmark().equals(name));
  }

  private static List<String> settings(RunResult result) {
    return Stream.of("access", "filters", "bitsPerKey").map(result.getParams()::getParam).toList();
  }

  private static double[] forkTimes(Stream<RunResult> cases) {
    return cases
        .flatMap(it -> it.getBenchmarkResults().stream())
        .mapToDouble(fork -> fork.getPrimaryResult().getScore())
        .toArray();
  }

  private static double mean(double[] times) {
    return Arrays.stream(times).average().orElseThrow();
  }

  private static String format(double time) {
    return String.format(Locale.ROOT, "%.1f", time);
  }
}

package dev.varve.bench.jmh.bloom;

import dev.varve.bench.text.TextTable;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.RunResult;

/** Prices the probes of a run of {@link BloomBenchmark} in the comparisons of the same run. */
public final class ProbeCosts {
  private static final String SUITE = BloomBenchmark.class.getName() + ".";

  private ProbeCosts() {}

  /** Returns a table, or nothing unless both a probe and the comparison had their time averaged. */
  public static String describe(Collection<RunResult> results) {
    List<RunResult> comparison = select(results, "compareKeys");
    List<RunResult> probes = select(results, "hit", "miss");
    if (comparison.isEmpty() || probes.isEmpty()) {
      return "";
    }
    double comparisonTime = comparison.getFirst().getPrimaryResult().getScore();
    TextTable table = new TextTable(column -> column < 2);
    table.add("Probe", "Placement", "Filters", "Bits a key", "Comparisons");
    for (RunResult probe : probes) {
      BenchmarkParams settings = probe.getParams();
      double cost = probe.getPrimaryResult().getScore() / comparisonTime;
      table.add(
          settings.getBenchmark().substring(SUITE.length()),
          settings.getParam("placement"),
          settings.getParam("filters"),
          settings.getParam("bitsPerKey"),
          String.format(Locale.ROOT, "%.1f", cost));
    }
    return "\nThe cost of a Bloom probe in comparisons of keys:\n" + table;
  }

  private static List<RunResult> select(Collection<RunResult> results, String... methods) {
    List<String> names = Stream.of(methods).map(method -> SUITE + method).toList();
    return results.stream()
        .filter(it -> it.getParams().getMode() == Mode.AverageTime)
        .filter(it -> names.contains(it.getParams().getBenchmark()))
        .toList();
  }
}

package dev.varve.bench.jmh;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * A profiler that puts what a set-up has counted, such as a false-positive rate, beside the times.
 * JMH's own counters would be added up over the iterations.
 */
public final class Findings implements InternalProfiler {
  private record Finding(String caseId, String name, double value, String unit) {}

  private static final Set<Finding> NOTED = ConcurrentHashMap.newKeySet();

  public static void note(BenchmarkParams benchmark, String name, double value, String unit) {
    NOTED.add(new Finding(benchmark.id(), name, value, unit));
  }

  @Override
  public String getDescription() {
    return "What the set-up of a benchmark has counted";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    return NOTED.stream()
        .filter(it -> it.caseId().equals(benchmark.id()))
        .map(it -> new ScalarResult(it.name(), it.value(), it.unit(), AggregationPolicy.AVG))
        .toList();
  }
}

package dev.varve.bench.report;

import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import java.util.List;
import java.util.stream.IntStream;

/** Varve's rate over RocksDB's in one step, across the pairs of slices that ran side by side. */
public record Ratio(String step, double median, double min, double max, int pairs) {
  public static Ratio of(Step step, List<Sample> varve, List<Sample> peer) {
    double[] ratios =
        IntStream.range(0, varve.size())
            .mapToDouble(
                i -> varve.get(i).operationsPerSecond() / peer.get(i).operationsPerSecond())
            .sorted()
            .toArray();
    int pairs = ratios.length;
    double median = (ratios[(pairs - 1) / 2] + ratios[pairs / 2]) / 2;
    return new Ratio(step.name(), median, ratios[0], ratios[pairs - 1], pairs);
  }
}

package dev.varve.bench.jmh.merge;

import dev.varve.bench.count.SearchCounter;
import dev.varve.bench.count.SearchCounts;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The mean comparisons of one seek, the searches of the runs included, or else of one step. */
record MergeCount(Algorithm algorithm, int runs, int fanout, int rows, boolean seeks)
    implements Supplier<Double> {
  private static final int SEEKS = 2000;

  @Override
  public Double get() {
    try (MergedRuns merged = new MergedRuns(algorithm, runs, fanout, rows)) {
      return seeks ? mean(SEEKS, merged::seek) : mean(Math.max(1, rows - 1), merged::next);
    }
  }

  private static double mean(int times, Runnable operation) {
    SearchCounts counts =
        SearchCounter.during(() -> IntStream.range(0, times).forEach(_ -> operation.run()));
    return (double) counts.comparisons() / times;
  }
}

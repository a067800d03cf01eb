package dev.varve.bench.jmh.merge;

import dev.varve.bench.count.CountingLoader;
import dev.varve.bench.jmh.Findings;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.internal.entry.Key;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * A seek and a step in merged runs, for each {@link Algorithm}. In {@code seek} and {@code next}
 * each run is ten times the one before, as in a leveled tree. In {@code nextInEqualRuns} all have
 * one size, as in a tiered level. The result {@code comparisons} is the count per operation, which
 * for a seek includes the search of each run.
 */
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls build() first.
public class MergeBenchmark extends Microbenchmark {
  @Benchmark
  public Key seek(Leveled runs) {
    return runs.merged.seek();
  }

  @Benchmark
  public Key next(Leveled runs) {
    return runs.merged.next();
  }

  @Benchmark
  public Key nextInEqualRuns(Tiered runs) {
    return runs.merged.next();
  }

  /** What both kinds of tree have. */
  @State(Scope.Thread)
  public abstract static class Runs {
    @Param public Algorithm algorithm;

    @Param({"3", "7", "12"})
    public int runs;

    /** Enough that a branch predictor cannot learn which run has the next. */
    @Param("100000")
    public int rows;

    MergedRuns merged;

    void build(BenchmarkParams benchmark, int fanout) {
      merged = new MergedRuns(algorithm, runs, fanout, rows);
      merged.check();
      boolean seeks = benchmark.getBenchmark().endsWith(".seek");
      double comparisons = CountingLoader.run(new MergeCount(algorithm, runs, fanout, rows, seeks));
      Findings.note(benchmark, "comparisons", comparisons, "#/op");
    }

    @TearDown
    public void free() {
      merged.close();
    }
  }

  /** Runs that grow by a fanout, so that the oldest has most rows. */
  public static class Leveled extends Runs {
    @Param("10")
    public int fanout;

    @Setup
    public void build(BenchmarkParams benchmark) {
      build(benchmark, fanout);
    }
  }

  /**
   * Runs of one size, as in a tiered level. This is the worst case for Varve's merge, which expects
   * the leading run to stay ahead.
   */
  public static class Tiered extends Runs {
    @Setup
    public void build(BenchmarkParams benchmark) {
      build(benchmark, 1);
    }
  }
}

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

/** A seek and a step in merged runs, with the comparisons that each takes. */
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

  /** Runs of one size, as in a tiered level: the worst case for a merge that bets on its leader. */
  public static class Tiered extends Runs {
    @Setup
    public void build(BenchmarkParams benchmark) {
      build(benchmark, 1);
    }
  }
}

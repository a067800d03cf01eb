package dev.varve.bench.jmh.cache;

import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.OffHeap;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** One hit in a block cache, on a random block, from one thread and from two. */
@Warmup(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls fill() first.
public class CacheBenchmark extends Microbenchmark {
  @Param public Design design;

  /** A few hot blocks, for which threads contend, and 128 MiB of them. */
  @Param({"100", "16384"})
  public int blocks;

  private final OffHeap memory = new OffHeap();
  private HitPath cache;

  @Setup
  public void fill() {
    check(blocks > 0, "The cache must have a block");
    cache = design.filled(blocks, memory);
  }

  @TearDown
  public void free() {
    memory.close();
  }

  @Benchmark
  public void hit(Reader reader) {
    int block = reader.random.nextInt(blocks);
    check(cache.firstWord(block) == block, "A hit gave the wrong block");
  }

  @Benchmark
  @Threads(2)
  public void hitFromTwoThreads(Reader reader) {
    hit(reader);
  }

  /** Each thread draws its own blocks. */
  @State(Scope.Thread)
  public static class Reader {
    private final SplittableRandom random = new SplittableRandom();
  }
}

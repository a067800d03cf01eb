package dev.varve.bench.jmh.bloom;

import dev.varve.bench.jmh.Findings;
import dev.varve.bench.jmh.KeyPairs;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.entry.KeyHash;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * One probe of a Bloom filter, and one comparison of keys to price it in. Hashing is timed apart,
 * since a get hashes its key once for all filters.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls build() first.
public class BloomBenchmark extends Microbenchmark {
  @Benchmark
  public boolean hit(Filters filters) {
    return filters.probeNext(filters.present);
  }

  @Benchmark
  public boolean miss(Filters filters) {
    return filters.probeNext(filters.absent);
  }

  @Benchmark
  public long hashKey(Keys keys) {
    keys.pairs.advance();
    return KeyHash.of(keys.pairs.left());
  }

  @Benchmark
  public int compareKeys(Keys keys) {
    keys.pairs.advance();
    return keys.pairs.left().compareTo(keys.pairs.right());
  }

  /** Keys of 20 bytes that differ in their second word, in the CPU's caches. */
  @State(Scope.Thread)
  public static class Keys {
    private final KeyPairs pairs = new KeyPairs(20, 10);
  }

  /** Copies of one filter. A probe goes to any of them, as it would among the tables of a store. */
  @State(Scope.Thread)
  public static class Filters {
    /** Far more than a branch predictor can learn. */
    private static final int HASHES = 1 << 16;

    private static final int GOLDEN_RATIO = 0x9e3779b9;

    @Param public Placement placement;

    /** At 10 bits per key one filter has 20 KiB and stays in the CPU's caches; 8192 do not. */
    @Param({"1", "8192"})
    public int filters;

    @Param("10")
    public int bitsPerKey;

    private final OffHeap memory = new OffHeap();
    private Filter filter;
    private long[] copies;
    private long[] present;
    private long[] absent;
    private int turn;

    @Setup
    public void build(BenchmarkParams benchmark) {
      check(filters > 0 && bitsPerKey > 0 && bitsPerKey <= 32, "Needs filters of 1 to 32 bits");
      filter = new Filter(placement, bitsPerKey, memory);
      check(filter.hasEveryKey(), "The filter denies a key that it holds");
      Findings.note(benchmark, "falsePositives", 100 * filter.falsePositiveRate(), "%");

      copies = LongStream.generate(() -> filter.copyTo(memory)).limit(filters).toArray();
      SplittableRandom random = new SplittableRandom(1);
      present = Filter.hashes(random.ints(HASHES, 0, Filter.KEYS));
      absent = Filter.hashes(random.ints(HASHES, Filter.KEYS, Integer.MAX_VALUE));
    }

    @TearDown
    public void free() {
      memory.close();
    }

    /** The copy does not come round with the hash, so a line is cold when it is next probed. */
    private boolean probeNext(long[] hashes) {
      turn++;
      int copy = (int) ((Integer.toUnsignedLong(turn * GOLDEN_RATIO) * copies.length) >>> 32);
      return filter.mayContain(copies[copy], hashes[turn & (HASHES - 1)]);
    }
  }
}

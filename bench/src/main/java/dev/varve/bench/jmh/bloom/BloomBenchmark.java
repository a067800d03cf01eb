package dev.varve.bench.jmh.bloom;

import dev.varve.bench.jmh.Findings;
import dev.varve.bench.jmh.KeyPairs;
import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.io.Memory;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * Tests the published assumption that a probe of a Bloom filter costs less than five comparisons of
 * keys. It takes about 70 seconds.
 *
 * <p>{@code probe} looks for a key that the filter lacks, {@code compareKeys} compares a 20-byte
 * key with one that is stored where the filter's cache line would be, and {@code harness} only
 * chooses that line. The run ends with a table that subtracts the harness from both times and
 * divides them. The subtraction is approximate, since the processor overlaps the harness with the
 * work.
 *
 * <p>A cached comparison is cheaper in predictable order, so that case is the stricter test. A
 * verdict needs the whole 99% confidence interval over the forks to lie on one side of five.
 */
@Fork(5) // A ratio's error comes from the spread between forks.
@Warmup(iterations = 3, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-ups first.
public class BloomBenchmark extends Microbenchmark {
  private static final int KEY_BYTES = 20;

  private final Key key = KeyShape.DECIMAL.key(0, 1);

  /** Timed apart, since a get hashes its key once for all filters. */
  @Benchmark
  public long hashKey() {
    return KeyHash.of(key);
  }

  @Benchmark
  public boolean probe(Filter filter) {
    boolean passes = filter.passes(filter.hash());
    filter.advance();
    return passes;
  }

  /** The comparison that a search makes with a key in a block. */
  @Benchmark
  public int compareKeys(StoredKeys keys) {
    int order = keys.sought.compareTo(0, KEY_BYTES, keys.line(), KEY_BYTES);
    keys.advance();
    return order;
  }

  /** Chooses a line, and does not read it. */
  @Benchmark
  public long harness(Copies copies) {
    long line = copies.line();
    copies.advanceAfter(line);
    return line;
  }

  /** A filter, and hashes of keys that it lacks. It has no early exit, so a hit costs the same. */
  public static class Filter extends Copies {
    double falsePositiveRate;
    private int probes;

    @Override
    void fill() {
      probes = BloomFilter.probes(bitsPerKey);
      long[] held = IntStream.range(0, KEYS).mapToLong(Filter::hashOf).toArray();
      BloomFilter.build(address(), lines, probes, held, KEYS);
      check(Arrays.stream(held).allMatch(this::passes), "The filter denies a key that it holds");
      Arrays.setAll(hashes, i -> hashOf(KEYS + i));
      long passed = Arrays.stream(hashes).filter(this::passes).count();
      falsePositiveRate = (double) passed / hashes.length;
    }

    @Setup(Level.Iteration)
    public void report(BenchmarkParams benchmark) {
      Findings.note(benchmark, "falsePositives", 100 * falsePositiveRate, "%");
    }

    private boolean passes(long hash) {
      return BloomFilter.mayContain(address(), lines, probes, hash);
    }

    private static long hashOf(int row) {
      return KeyHash.of(KeyShape.DECIMAL.key(row, KEYS));
    }
  }

  /** A key in each cache line, which differs from the sought key in its second word. */
  public static class StoredKeys extends Copies {
    private static final int SHARED_BYTES = 10;

    @Param public KeyPairs.Order order;

    private Key sought;

    @Override
    void fill() {
      // The stored keys have 0 or 2 in this byte, so 1 lies between them and 3 above.
      byte[] key = new byte[KEY_BYTES];
      key[SHARED_BYTES] = (byte) (order == KeyPairs.Order.RANDOM ? 1 : 3);
      sought = Key.of(key);
      for (int line = 0; line < lines; line++) {
        key[SHARED_BYTES] = (byte) (line % 2 * 2);
        Memory.copy(key, 0, address() + (long) line * BloomFilter.LINE_BYTES, KEY_BYTES);
      }
      SplittableRandom random = new SplittableRandom(1);
      Arrays.setAll(hashes, _ -> random.nextLong());
    }
  }
}

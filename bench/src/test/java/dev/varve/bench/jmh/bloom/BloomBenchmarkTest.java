package dev.varve.bench.jmh.bloom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.bench.jmh.KeyPairs;
import dev.varve.internal.block.BloomFilter;
import dev.varve.io.Memory;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BloomBenchmarkTest {
  private static final int CALLS = 20_000;

  private final BloomBenchmark benchmark = new BloomBenchmark();

  /** Theory gives a filter of 512-bit lines about 0.96% at 10 bits a key. */
  @Test
  void theFilterErrsAsOftenAsTheorySays() {
    BloomBenchmark.Filter filter = new BloomBenchmark.Filter();
    double passing = sharePositive(filter, () -> benchmark.probe(filter) ? 1 : 0);
    assertThat(passing).isCloseTo(0.0096, within(0.003));
    assertThat(filter.falsePositiveRate).isCloseTo(0.0096, within(0.001));
  }

  @Test
  void aDependentProbeWaitsForTheLineThatTheEngineReads() {
    BloomBenchmark.Filter filter = new BloomBenchmark.Filter();
    IntSupplier probeOfAFullLine =
        () -> {
          long line = filter.line();
          Memory.fill(line, BloomFilter.LINE_BYTES, (byte) -1);
          boolean passes = benchmark.probe(filter);
          Memory.fill(line, BloomFilter.LINE_BYTES, (byte) 0);
          return passes ? 1 : 0;
        };
    assertThat(sharePositive(filter, probeOfAFullLine)).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"RANDOM, 0.48, 0.52", "ORDERED, 1, 1"})
  void theSoughtKeyIsTheGreaterAsOftenAsTheOrderSays(
      KeyPairs.Order order, double least, double most) {
    BloomBenchmark.StoredKeys keys = new BloomBenchmark.StoredKeys();
    keys.order = order;
    assertThat(sharePositive(keys, () -> benchmark.compareKeys(keys))).isBetween(least, most);
  }

  private static double sharePositive(Copies copies, IntSupplier call) {
    copies.filters = 3;
    copies.bitsPerKey = 10;
    copies.access = Copies.Access.DEPENDENT;
    copies.allocate();
    try {
      return (double) IntStream.generate(call).limit(CALLS).filter(it -> it > 0).count() / CALLS;
    } finally {
      copies.free();
    }
  }
}

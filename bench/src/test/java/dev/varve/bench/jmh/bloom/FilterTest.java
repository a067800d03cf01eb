package dev.varve.bench.jmh.bloom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.bench.jmh.OffHeap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
  /** Theory gives the classic filter 0.82% at 10 bits, and one of 512-bit lines about 0.96%. */
  @ParameterizedTest
  @CsvSource({"SCATTERED, 0.0082", "ONE_LINE, 0.0096"})
  void holdsItsKeysAndErrsAsOftenAsTheorySays(Placement placement, double rate) {
    try (OffHeap memory = new OffHeap()) {
      Filter filter = new Filter(placement, 10, memory);
      assertThat(filter.hasEveryKey()).isTrue();
      assertThat(filter.falsePositiveRate()).isCloseTo(rate, within(0.001));
    }
  }
}

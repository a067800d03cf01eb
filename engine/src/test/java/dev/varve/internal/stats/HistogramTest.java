package dev.varve.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.observe.Latency;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HistogramTest {
  @Test
  void eachTimeReadsBackWithinSevenPercent() {
    for (long nanos = 0; nanos < 1L << 40; nanos += 1 + nanos / 50) {
      Histogram one = new Histogram();
      one.add(nanos, 1);
      assertThat((double) one.percentile(50).toNanos()).isBetween(0.93 * nanos, 1.07 * nanos);
    }
  }

  /** A stride that kept time with the pattern would see every slow call, or none. */
  @Test
  void samplesOfAPatternGiveItsPercentilesForFewReadingsOfTheClock() {
    long[] now = {0};
    long[] readings = {0};
    Histogram histogram = new Histogram();
    Sampler sampler =
        new Sampler(
            histogram,
            () -> {
              readings[0]++;
              return now[0];
            });
    Random random = new Random(1);

    for (int call = 0; call < 2_000_000; call++) {
      long start = sampler.begin();
      now[0] += call % 16 == 0 ? 5000 : 500;
      sampler.end(start);
      now[0] += random.nextInt(20);
    }

    assertThat(histogram.count()).isBetween(2_000_000L - 256, 2_000_000L);
    assertThat(histogram.percentile(92).toNanos()).isBetween(465L, 535L);
    assertThat(histogram.percentile(95).toNanos()).isBetween(4650L, 5350L);
    assertThat(readings[0]).isLessThan(2_000_000 / 40);
  }

  @Test
  void sinceLeavesTheEarlierCallsOut() {
    Counters counters = new Counters();
    counters.getLatency.add(1_000_000, 10);
    Latency earlier = counters.copy().getLatency;
    counters.getLatency.add(8, 3);

    Latency recent = counters.getLatency.since(earlier);

    assertThat(recent.count()).isEqualTo(3);
    assertThat(recent.total()).isEqualTo(Duration.ofNanos(24));
    assertThat(recent.percentile(100)).isEqualTo(Duration.ofNanos(8));
  }
}

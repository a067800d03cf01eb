package dev.varve.bench.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.meter.Counts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Sleeps are never too short, so these bounds hold however busy the machine is. */
class TallyTest {
  private static final Duration STALL = Duration.ofMillis(100);

  private final Tally tally = new Tally(Duration.ofMillis(20).toNanos());
  private int requests;

  @Test
  void aPacedStallCountsForEveryRequestThatItHeldUp() {
    tally.pace(this::stallOnce, 1000, STALL.toNanos());

    assertThat(sample().operations()).isEqualTo(100);
    assertThat(sample().latencies().micros(50)).isGreaterThan(45_000);
  }

  @Test
  void noPacedRequestIsEarly() {
    long start = System.nanoTime();
    List<Long> times = new ArrayList<>();
    tally.pace(() -> times.add(System.nanoTime() - start) ? 1 : 0, 1000, 20_000_000);

    assertThat(times).hasSize(20);
    IntStream.range(0, 20)
        .forEach(i -> assertThat(times.get(i)).isGreaterThanOrEqualTo(i * 1_000_000L));
  }

  @Test
  void aStallShowsAsIntervalsWithoutProgress() {
    tally.repeat(this::stallOnce, 10, Tally.UNLIMITED);

    assertThat(sample().operations()).isEqualTo(10);
    assertThat(sample().intervalOperations()).startsWith(0L, 0L, 0L, 0L, 0L);
    assertThat(sample().pacerLags().micros(99.9)).isNull();
  }

  private int stallOnce() {
    if (requests++ == 0) {
      try {
        Thread.sleep(STALL);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    return 1;
  }

  private Sample sample() {
    return Tally.sum(List.of(tally), 1, 0, Counts.NONE, null);
  }
}

package dev.varve.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.suite.Suite;
import dev.varve.bench.worker.Sample;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RatioTest {
  @Test
  void isTheMedianOfPairsSoThatOneDisturbedSliceDoesNotMoveIt() {
    Ratio ratio =
        Ratio.of(
            Suite.SEQUENCE.step("readrandom"),
            slices(200, 900, 120, 300),
            slices(100, 10, 120, 100));

    assertThat(ratio).isEqualTo(new Ratio("readrandom", 2.5, 1, 90, 4));
  }

  private static List<Sample> slices(long... operations) {
    return LongStream.of(operations).mapToObj(n -> new Sample(n, 1_000_000_000, 0, 0, "")).toList();
  }
}

package dev.varve.bench.jmh.bloom;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProbeCostTest {
  private static final double[] STEADY_HARNESS = {3, 3, 3};

  @Test
  void takesTheHarnessFromBothTimes() {
    // With the harness left in, this would be 3.
    ProbeCost cost = ProbeCost.of(times(15, 15, 15), times(5, 5, 5), STEADY_HARNESS);
    assertThat(cost.describe()).isEqualTo("6.0 (6.0 to 6.0)");
    assertThat(cost.verdict()).isEqualTo("missed");
  }

  /** The logarithms lie ln 1.1 apart, and Student's t is 9.925: a factor of 1.727 either way. */
  @Test
  void theIntervalIsStudentsOverTheForks() {
    ProbeCost cost = ProbeCost.of(times(23, 25, 27.2), times(14, 14, 14), STEADY_HARNESS);
    assertThat(cost.describe()).isEqualTo("2.0 (1.2 to 3.5)");
    assertThat(cost.verdict()).isEqualTo("met");
  }

  @Test
  void noiseInAnyOfTheThreeLeavesACloseCallUndecided() {
    double[] probe = times(12, 12, 12);
    double[] comparison = times(5, 5, 5);
    assertThat(ProbeCost.of(probe, comparison, STEADY_HARNESS).verdict()).isEqualTo("met");
    assertThat(
            new ProbeCost[] {
              ProbeCost.of(times(11.5, 12, 12.5), comparison, STEADY_HARNESS),
              ProbeCost.of(probe, times(4.9, 5, 5.1), STEADY_HARNESS),
              ProbeCost.of(probe, comparison, times(2.9, 3, 3.1))
            })
        .extracting(ProbeCost::verdict)
        .containsOnly("undecided");
  }

  @Test
  void twoForksGiveARatioAndNoVerdict() {
    ProbeCost cost = ProbeCost.of(times(5, 5), times(5, 5), times(3, 3));
    assertThat(cost.describe()).isEqualTo("1.0");
    assertThat(cost.verdict()).isEqualTo("undecided");
  }

  @Test
  void aComparisonThatIsLostInTheHarnessGivesNoRatio() {
    for (double lost : times(3, 2.5)) {
      ProbeCost cost = ProbeCost.of(times(9, 9, 9), times(4, lost, 4), STEADY_HARNESS);
      assertThat(cost.describe()).isEqualTo("unknown");
      assertThat(cost.verdict()).isEqualTo("undecided");
    }
  }

  private static double[] times(double... ofEachFork) {
    return ofEachFork;
  }
}

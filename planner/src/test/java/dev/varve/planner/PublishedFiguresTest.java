package dev.varve.planner;

import static dev.varve.planner.MergeCost.HEAP;
import static dev.varve.planner.MergeCost.HEAP_REMEMBERING_ALL;
import static dev.varve.planner.MergeCost.HEAP_REMEMBERING_ROOT;
import static dev.varve.planner.MergeCost.LINEAR;
import static dev.varve.planner.MergeCost.geometricRuns;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.planner.SearchCost.Run;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The formulas give the figures of the models in Mark Callaghan's Small Datum posts. */
class PublishedFiguresTest {
  private static final double TOTAL_FANOUT = 1024;

  @ParameterizedTest
  @CsvSource({
    "FANOUT, 6.931, 18.84, 7",
    "FANOUT_PLUS_ONE, 5.4217, 24.89, 5",
    "WHOLE_LEVELS, 5.4217, 12.45, 5"
  })
  void theBestNumberOfLevels(LevelCost cost, String levels, String total, int wholeLevels) {
    double best = cost.bestLevels(TOTAL_FANOUT).orElseThrow();
    double least = cost.writeAmplification(TOTAL_FANOUT, best);

    assertRoundsTo(best, levels);
    assertRoundsTo(least, total);
    assertThat(cost.writeAmplification(TOTAL_FANOUT, best - 0.01)).isGreaterThan(least);
    assertThat(cost.writeAmplification(TOTAL_FANOUT, best + 0.01)).isGreaterThan(least);
    assertThat(cost.bestWholeLevels(TOTAL_FANOUT)).isEqualTo(wholeLevels);
  }

  @Test
  void dostoevskysCostFallsForEver() {
    LevelCost cost = LevelCost.DOSTOEVSKY;

    assertThat(cost.bestLevels(TOTAL_FANOUT)).isEmpty();
    for (int levels = 1; levels < 1000; levels++) {
      assertThat(cost.writeAmplification(TOTAL_FANOUT, levels + 1))
          .isLessThan(cost.writeAmplification(TOTAL_FANOUT, levels));
    }
    assertThat(cost.bestWholeLevels(TOTAL_FANOUT)).isEqualTo(10);
    assertThat(cost.perLevel(2)).as("less than the bytes that enter the level").isLessThan(1);
  }

  @Test
  void comparisonsAndProbesInEightBillionRows() {
    List<Run> runs = new ArrayList<>(Collections.nCopies(4, Run.withFilter(1 << 20, 1)));
    for (int files = 8; files <= 4096; files *= 8) {
      runs.add(Run.withFilter(files * 0x1p18, files));
    }
    runs.add(Run.withoutFilter(32_768 * 0x1p18, 32_768));
    SearchCost tree = new SearchCost(1 << 20, runs);

    assertRoundsTo(SearchCost.bTreeComparisons(8e9), "33");
    assertRoundsTo(tree.getComparisons(), "83.000");
    assertThat(tree.getProbes()).isEqualTo(8);
    assertRoundsTo(tree.seekComparisons(), "235.000");
    assertRoundsTo(tree.getCostInComparisons(), "123.000");
    assertThat(tree.getComparisons()).isGreaterThan(2 * SearchCost.bTreeComparisons(8e9));
    assertThat(tree.nextComparisons(LINEAR)).isEqualTo(9);
  }

  @Test
  void aRunWithoutAFilterIsSearched() {
    List<Run> runs = List.of(Run.withoutFilter(1 << 10, 4), Run.withFilter(1 << 20, 16));

    assertRoundsTo(new SearchCost(0, runs).getComparisons(), "30.000");
  }

  @Test
  void aLinearMergeComparesAllOtherRunsAndABTreeNone() {
    assertThat(LINEAR.comparisonsPerRow(geometricRuns(7, 10))).isEqualTo(6);
    assertThat(HEAP.comparisonsPerRow(8e9)).isZero();
  }

  @Test
  void boundsOnAHeapThatRemembers() {
    assertThat(HEAP_REMEMBERING_ROOT.boundForSevenRuns(10)).isBetween(1.54, 1.55);
    assertThat(HEAP_REMEMBERING_ALL.boundForSevenRuns(10)).isBetween(1.37, 1.38);
    assertThat(HEAP.boundForSevenRuns(10))
        .isCloseTo(HEAP.comparisonsPerRow(geometricRuns(7, 10)), within(0.005));
  }

  /** These figures were themselves simulated, so their last digit may be off by one. */
  @ParameterizedTest
  @CsvSource({"7, 1.54, 1.37", "10, 1.56, 1.39"})
  void simulatedHeaps(int runs, double rememberingRoot, double rememberingAll) {
    double[] entries = geometricRuns(runs, 10);

    assertThat(HEAP_REMEMBERING_ROOT.comparisonsPerRow(entries))
        .isCloseTo(rememberingRoot, within(0.01));
    assertThat(HEAP_REMEMBERING_ALL.comparisonsPerRow(entries))
        .isCloseTo(rememberingAll, within(0.01));
  }

  @ParameterizedTest
  @CsvSource({"8.330, 9063.7", "7.607, 9123.5", "6.534, 9213.7"})
  void readsPerSecond(double engineCpuMicros, String reads) {
    assertRoundsTo(new IoLatency(91, 11).readsPerSecond(engineCpuMicros, 1), reads);
  }

  @Test
  void aBaselinePredictsItself() {
    IoLatency one = IoLatency.ofBaseline(9884, 10.9, 1);
    IoLatency six = IoLatency.ofBaseline(43_782, 12.0, 6);

    assertThat(one.deviceMicros()).isCloseTo(91, within(1.0));
    assertRoundsTo(one.readsPerSecond(0, 1), "9884.0");
    assertRoundsTo(six.readsPerSecond(0, 6), "43782.0");
    assertThat(one.efficiency(8.330)).as("above the 0.84 measured").isBetween(0.84, 1.0);
  }

  @Test
  void anUnalignedBlockCostsAnotherPage() {
    assertThat(IoLatency.readBytes(4096, true)).isEqualTo(4096);
    assertRoundsTo(IoLatency.readBytes(4096, false) / 1024, "8.00");
  }

  @Test
  void forestDbTradesSpaceAgainstWrites() {
    assertThat(new ValueLog(0.5).spaceAmplification()).isEqualTo(2);
    assertThat(new ValueLog(0.5).writeAmplification()).isEqualTo(2);
    assertThat(new ValueLog(0.25).spaceAmplification()).isEqualTo(4.0 / 3);
    assertThat(new ValueLog(0.25).writeAmplification()).isEqualTo(4);
  }

  private static void assertRoundsTo(double actual, String published) {
    BigDecimal expected = new BigDecimal(published);
    assertThat(BigDecimal.valueOf(actual).setScale(expected.scale(), RoundingMode.HALF_UP))
        .isEqualTo(expected);
  }
}

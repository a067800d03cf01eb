package dev.varve.bench.compare;

import static dev.varve.bench.compare.Change.Outcome.FASTER;
import static dev.varve.bench.compare.Change.Outcome.PACED;
import static dev.varve.bench.compare.Change.Outcome.REGRESSION;
import static dev.varve.bench.compare.Change.Outcome.SAME;
import static dev.varve.bench.compare.Change.Outcome.UNDECIDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.bench.report.MadeUpRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComparisonTest {
  private static final double THRESHOLD = 0.05;

  @TempDir Path folder;

  @Test
  void theSameLossIsARegressionWhereSlicesAgreeAndNoiseWhereTheyDoNot() {
    MadeUpRun steady = get(99, 100, 101, 100);

    assertThat(verdict(steady, get(79, 80, 81, 80))).isEqualTo(REGRESSION);
    assertThat(verdict(steady, get(50, 110, 60, 100))).isEqualTo(UNDECIDED);
    assertThat(verdict(steady, get(98, 98, 98, 98))).isEqualTo(SAME);
    assertThat(verdict(steady, get(119, 120, 121, 120))).isEqualTo(FASTER);
  }

  @Test
  void aRunThatFailedIsNotTakenForOneWithoutRegressions() {
    Version base = version(get(100, 100));

    assertThat(compare(base, version(get(100, 100).having("complete", false))).isUnfinished())
        .isTrue();
    assertThat(compare(base, base).isUnfinished()).isFalse();
  }

  @Test
  void chanceSeldomRaisesTheAlarmAndARealLossNearlyAlwaysDoes() {
    SplittableRandom random = new SplittableRandom(1);

    assertThat(alarmsInTwoHundred(random, 1)).isLessThanOrEqualTo(3);
    assertThat(alarmsInTwoHundred(random, 0.7)).isGreaterThanOrEqualTo(190);
  }

  @Test
  void repeatsShowNoiseThatNoRunShowsWithinItself() {
    Version base = version(get(100, 100), get(130, 130), get(80, 80));
    Version next = version(get(85, 85), get(110, 110), get(70, 70));

    assertThat(verdict(get(100, 100), get(85, 85))).isEqualTo(REGRESSION);
    assertThat(compare(base, next).changes.values())
        .map(Change::verdict)
        .containsExactly(UNDECIDED);
  }

  @Test
  void theWaitForCompactionIsNotNoise() {
    MadeUpRun base = get(100).with("interval_ops_per_sec", List.of(120, 121, 119, 120, 120));
    MadeUpRun next = get(75).with("interval_ops_per_sec", List.of(120, 119, 121, 120, 120));

    assertThat(verdict(base, next)).isEqualTo(REGRESSION);
  }

  /** The wait for compaction has no intervals, so one without operations is a stall. */
  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void aStallIsNoiseWhereverItFalls(int interval) {
    List<Integer> rates = new ArrayList<>(List.of(100, 101, 99, 100, 100, 100));
    MadeUpRun base = get(100).with("interval_ops_per_sec", rates);
    rates.set(interval, 0);

    assertThat(verdict(base, get(83).with("interval_ops_per_sec", rates))).isEqualTo(UNDECIDED);
  }

  @Test
  void aStepOfOneSampleIsUndecidedHoweverSteadyTheOthersAre() {
    MadeUpRun base = get(100);
    MadeUpRun next = get(80);
    assertThat(verdict(base, next)).isEqualTo(UNDECIDED);

    base.step("varve", "scan", 99, 101, 100, 100);
    next.step("varve", "scan", 99, 101, 100, 100);
    assertThat(verdict(base, next)).isEqualTo(UNDECIDED);
  }

  @Test
  void aWideMarginIsNotTheSameAndAQuickRunDecidesNothing() {
    assertThat(verdict(get(99, 101), get(40, 154))).isEqualTo(UNDECIDED);
    assertThat(verdict(get(100, 100), get(50, 50).having("options.quick", true)))
        .isEqualTo(UNDECIDED);
  }

  @Test
  void aRateThatTheRunSetIsNotJudged() {
    assertThat(verdict(get(100).with("offered_ops_per_sec", 100), get(50))).isEqualTo(PACED);
  }

  /** With the figures that were published for RocksDB 8.7. */
  @Test
  void itExplainsALossFromSmallCompactionReads() {
    Version base = version(overwrite(1000, 28, 0.99));
    Version next = version(overwrite(945, 9, 0.92).having("options.threads", 2));

    String text = new ComparisonText(base, List.of(compare(base, next))).toString();

    assertThat(text)
        .contains("threads 1 -> 2", "REGRESSION", "Regressions: 1.")
        .containsPattern("mean device read KiB +28.0 +-> +9.00")
        .containsPattern("compaction CPU/wall +0.99 +-> +0.92")
        .doesNotContain("write amplification");
  }

  @Test
  void loneConfigurationsMatchWhateverTheirNamesAndAbsentStepsAreShown() {
    Version base = version(get(100, 100).step("varve", "scan", 5));
    Version next = version(new MadeUpRun("other").step("varve", "get", 100, 100));

    assertThat(new ComparisonText(base, List.of(compare(base, next))).toString())
        .containsPattern("varve get .* 1.00 .* same")
        .containsPattern("varve scan .* not run");
  }

  @Test
  void runsWithNothingInCommonAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> verdict(get(1), new MadeUpRun("plain").step("varve", "scan", 1)))
        .withMessageContaining("no step in common");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> verdict(get(1), get(1).having("options.suite", "insert")))
        .withMessageContaining("different suites");
  }

  @Test
  void aFolderOfRunsIsReadAsRepeatsIfTheyWereSetUpAlike() throws IOException {
    get(100).writeTo(folder.resolve("1"));
    get(110).having("options.seed", 8).writeTo(folder.resolve("2"));
    assertThat(Version.read(folder).runs()).hasSize(2);

    get(110).having("options.threads", 4).writeTo(folder.resolve("3"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Version.read(folder))
        .withMessageContaining("not repeats: threads 1 -> 4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "[1]", "{\"steps\": [", "{\"options\": {\"suite\": \"x\"}}"})
  void otherFilesAreRefusedByName(String content) throws IOException {
    Path file = Files.writeString(folder.resolve("results.json"), content);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Version.read(folder))
        .withMessageContaining(file.toString());
  }

  private static long alarmsInTwoHundred(SplittableRandom random, double trueRatio) {
    return IntStream.range(0, 200)
        .filter(_ -> verdict(noisy(random, 1), noisy(random, trueRatio)) == REGRESSION)
        .count();
  }

  private static MadeUpRun noisy(SplittableRandom random, double rate) {
    return get(
        DoubleStream.generate(() -> rate * Math.exp(random.nextGaussian(0, 0.15)))
            .limit(12) // The slices of a step by default.
            .toArray());
  }

  private static MadeUpRun overwrite(double rate, int readKibibytes, double cpuOverWall) {
    return get(rate - 1, rate, rate + 1)
        .with("totals.device_read_bytes", 1 << 30)
        .with("totals.device_read_requests", (1 << 20) / readKibibytes)
        .with("totals.compaction_seconds", 100)
        .with("totals.compaction_cpu_seconds", 100 * cpuOverWall);
  }

  private static MadeUpRun get(double... slices) {
    return new MadeUpRun("plain").step("varve", "get", slices);
  }

  private static Change.Outcome verdict(MadeUpRun base, MadeUpRun next) {
    return compare(version(base), version(next)).changes.values().iterator().next().verdict();
  }

  private static Comparison compare(Version base, Version next) {
    return new Comparison(base, next, List.of("varve"), THRESHOLD);
  }

  private static Version version(MadeUpRun... runs) {
    return new Version("runs", Stream.of(runs).map(MadeUpRun::results).toList());
  }
}

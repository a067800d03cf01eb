package dev.varve.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RatioTest {
  @Test
  void isTheMedianOfPairsSoThatOneDisturbedSliceDoesNotMoveIt() {
    MadeUpRun run =
        new MadeUpRun("cached")
            .step("varve", "get", 200, 900, 120, 300)
            .step("rocksdb", "get", 100, 10, 120, 100);

    assertThat(run.results().ratios())
        .extracting(Ratio::median, Ratio::min, Ratio::max, Ratio::pairs)
        .containsExactly(tuple(2.5, 1.0, 90.0, 4));
  }

  @Test
  void versionsAreSetBesideTheirFirstAndVarveBesideEveryOtherEngine() {
    MadeUpRun run = new MadeUpRun("plain");
    List.of("rocksdb@9", "rocksdb@10", "varve@old", "varve", "lmdb")
        .forEach(it -> run.step(it, "get", 1));

    assertThat(run.results().ratios())
        .map(ratio -> ratio.engine() + " over " + ratio.peer())
        .containsExactly(
            "rocksdb@10 over rocksdb@9",
            "varve over rocksdb@9",
            "varve over rocksdb@10",
            "varve over varve@old",
            "varve over lmdb");
  }

  @Test
  void aVerdictHoldsThroughoutTheInterval() {
    assertThat(verdict(300)).as("a single pair").isEqualTo(Verdict.UNDECIDED);
    assertThat(verdict(97, 30, 310)).isEqualTo(Verdict.UNDECIDED);
    assertThat(verdict(104, 106, 108, 106)).isEqualTo(Verdict.UNDECIDED);
    assertThat(verdict(97, 98, 97, 98)).isEqualTo(Verdict.SAME);
    assertThat(verdict(109, 109, 109)).as("two JVMs of one build").isEqualTo(Verdict.UNDECIDED);
    assertThat(verdict(91, 91, 91)).isEqualTo(Verdict.UNDECIDED);
    assertThat(verdict(120, 121, 122)).isEqualTo(Verdict.FASTER);
    assertThat(verdict(84, 85, 86, 85, 85, 84, 400)).as("one disturbed").isEqualTo(Verdict.SLOWER);
  }

  @Test
  void aQuickRunAndAnOfferedLoadGiveNone() {
    MadeUpRun quick =
        new MadeUpRun("plain").having("options.quick", true).step("varve", "get", 9, 9);
    MadeUpRun paced =
        new MadeUpRun("plain").step("varve", "get", 9, 9).with("offered_ops_per_sec", 9);

    for (MadeUpRun run : List.of(quick, paced)) {
      assertThat(run.step("rocksdb", "get", 1, 1).results().ratios())
          .map(Ratio::verdict)
          .containsOnlyNulls();
    }
  }

  @Test
  void theIntervalCoversTheTruthAsOftenAsItClaims() {
    SplittableRandom random = new SplittableRandom(1);
    for (int pairs : List.of(3, 5, 12, 36)) {
      long misses =
          Stream.generate(() ->
                  Stream.generate(() -> Math.exp(random.nextGaussian(0, 0.2)))
                      .limit(pairs)
                      .toList())
              .limit(2000)
              .map(Figure::ofSamples)
              .filter(it -> it.low() > 1 || it.high() < 1)
              .count();

      assertThat(misses).as("%d pairs", pairs).isBetween(20L, 60L);
    }
  }

  @Test
  void aSlowerVersionIsShownWithWhatMoved() {
    MadeUpRun run = new MadeUpRun("plain");
    run.step("rocksdb@9", "get", 100, 100, 100).with("per_op.user_cpu_seconds", 4e-6);
    run.step("rocksdb@10", "get", 80, 80, 80).with("per_op.user_cpu_seconds", 5e-6);

    assertThat(VersionTable.render(run.results()))
        .containsPattern("get +0.80x \\(0.80-0.80\\) slower")
        .containsPattern("user CPU us/op +4.00 +-> +5.00");
  }

  private static Verdict verdict(double... rates) {
    double[] base = DoubleStream.of(rates).map(_ -> 100).toArray();
    return new MadeUpRun("plain")
        .step("varve", "get", rates)
        .step("rocksdb", "get", base)
        .results()
        .ratios()
        .getFirst()
        .verdict();
  }
}

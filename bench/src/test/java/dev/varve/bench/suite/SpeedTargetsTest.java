package dev.varve.bench.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.report.MadeUpRun;
import dev.varve.bench.report.ResultTable;
import dev.varve.bench.report.Results;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpeedTargetsTest {
  @Test
  void aRateThatStraddlesItsTargetIsUndecidedAndOtherValuesOnlyNeedToBeAhead() {
    MadeUpRun run = new MadeUpRun("integer.cached");
    run.step("varve", "readrandom.1", 230, 210, 190).step("rocksdb", "readrandom.1", 100, 100, 100);
    run.step("lmdb", "readrandom.1", 50, 50, 50);
    run.config("values-16.cached");
    run.step("varve", "readrandom.1", 110, 110).step("rocksdb", "readrandom.1", 100, 100);
    run.config("text.cached")
        .step("varve", "readrandom.1", 150, 150)
        .step("rocksdb", "readrandom.1", 100, 100);

    assertThat(table(run))
        .contains(
            "step target integer values-16 text",
            "readrandom.1: rate at least 2x 2.10x (1.90-2.30) ? 1.10x (1.10-1.10) 1.50x (1.50-1.50) *",
            "readrandom.1: rate over LMDB above 1x 4.20x (3.80-4.60)",
            "Targets: 2 met, 1 missed, 1 undecided, 0 not judged.");
  }

  @Test
  void theCpuOfWritesIsPairedToo() {
    MadeUpRun run = new MadeUpRun("text.writes");
    run.step("varve", "fillseq", 2, 2, 2).with("slice_cpu_us_per_op", List.of(5, 11, 9));
    run.step("rocksdb", "fillseq", 1, 1, 1).with("slice_cpu_us_per_op", List.of(10, 20, 10));

    assertThat(table(run)).contains("fillseq: CPU us at most 0.6x 0.55x (0.50-0.90) ?");
  }

  @Test
  void eachKeyShapeIsSetBesideItsOwnBaseline() {
    MadeUpRun run = new MadeUpRun("unused");
    directReads(run, "integer", 100, 12, 20);
    directReads(run, "hashed", 200, 12, 9);

    assertThat(table(run))
        .contains(
            "directread.1: efficiency at least 0.9 0.95 (0.95-0.95) 0.48 (0.48-0.48) *",
            // A peer that seems to cost less than the baseline gives no ratio.
            "directread.1: CPU us above fio at most 1/3x 0.20x (0.20-0.20) 2.00",
            "Targets: 4 met, 1 missed, 0 undecided, 1 not judged.");
  }

  @Test
  void growthIsEachEnginesOwnAndThenCompared() {
    MadeUpRun run = new MadeUpRun("tenfold.small");
    run.step("varve", "growth.get", 1).cpu(2);
    run.step("rocksdb", "growth.get", 1).cpu(10);
    run.config("tenfold.large");
    run.step("varve", "growth.get", 1).cpu(3);
    run.step("rocksdb", "growth.get", 1).cpu(12);

    assertThat(table(run))
        .contains(
            "growth.get: growth of CPU at most 1x 1.25x (1.25-1.25) *",
            "growth.get: growth of resident memory at most 1x n/a");
  }

  private static void directReads(
      MadeUpRun run, String shape, double fioRate, double ourCpu, double peerCpu) {
    run.step("fio", "directread.1", fioRate, fioRate).with("config", "baseline." + shape);
    run.cpu(10);
    run.config(shape + ".direct");
    run.step("varve", "directread.1", 95, 95).cpu(ourCpu);
    run.with("per_op.device_read_requests", 1);
    run.step("rocksdb", "directread.1", 70, 70).cpu(peerCpu);
    run.with("per_op.device_read_requests", 1);
  }

  private static List<String> table(MadeUpRun run) {
    Results results = run.having("options.suite", "speed").having("complete", false).results();
    Sheet sheet = new Sheet(results, "");
    SpeedTargets.fill(sheet);
    return ResultTable.render(results.withFindings(sheet.findings()))
        .lines()
        .map(line -> line.replaceAll(" +", " "))
        .toList();
  }
}

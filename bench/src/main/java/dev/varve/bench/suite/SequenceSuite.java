package dev.varve.bench.suite;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.StepResult;
import dev.varve.options.ReadMode;
import java.util.List;

/** The sequence that Mark Callaghan runs on RocksDB releases. */
final class SequenceSuite implements Experiment {

  @Override
  public Defaults defaults(boolean quick) {
    return quick ? Defaults.USUAL.sized(200_000, 0.75) : Defaults.USUAL;
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    return List.of(
        new Trial(
            List.of(options.base()),
            steps.fillseq(),
            steps.readrandom(),
            steps.fwdrange(),
            steps.multireadrandom(),
            steps.overwritesome(),
            steps.flushMtL0(),
            steps.revrangewhilewriting(),
            steps.fwdrangewhilewriting(),
            steps.readwhilewriting(),
            steps.overwrite("overwriteandwait", 1)));
  }

  /** The two figures that came with a loss of 5% in RocksDB 8.7, which only IO-bound runs have. */
  @Override
  public void addFindings(Sheet sheet) {
    Configuration config = sheet.configs().getFirst();
    if (!config.ioBound()) {
      return;
    }
    boolean direct = config.settings().readMode() == ReadMode.DIRECT;
    List<StepResult> overwrite = sheet.steps(config.name(), "overwriteandwait");
    sheet
        .row(
            "overwriteandwait: mean device read, KB",
            overwrite,
            step -> Sheet.scaled(step.meanReadRequestBytes(), 1e3))
        .beside(
            direct
                ? "published: about 120, and 9 in RocksDB 8.6.7"
                : "published: 28, and 9 in RocksDB 8.7");
    sheet
        .row(
            "overwriteandwait: compaction CPU over wall time",
            overwrite,
            step ->
                Sheet.quotient(
                    step.total(Counter.COMPACTION_CPU_SECONDS),
                    step.total(Counter.COMPACTION_SECONDS)))
        .beside(direct ? "" : "published: 0.99, and 0.92 in RocksDB 8.7");
  }
}

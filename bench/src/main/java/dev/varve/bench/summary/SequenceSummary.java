package dev.varve.bench.summary;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.options.ReadMode;
import java.util.List;

/** The two figures that explained a loss of 5% in RocksDB 8.7, which only IO-bound runs have. */
final class SequenceSummary {
  private SequenceSummary() {}

  static void fill(Sheet sheet) {
    Configuration config = sheet.results().configs().getFirst();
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
        .beside(direct ? "published: about 120" : "published: 28, and 9 in RocksDB 8.7");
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

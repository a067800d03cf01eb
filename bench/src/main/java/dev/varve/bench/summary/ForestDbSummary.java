package dev.varve.bench.summary;

import dev.varve.bench.engine.Separation;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.Figures;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.planner.ValueLog;
import java.util.List;

/** What an update writes, and what separated values trade for writing less. */
final class ForestDbSummary {
  private static final String INLINE = "inline";

  private ForestDbSummary() {}

  static void fill(Sheet sheet) {
    for (Configuration config : sheet.results().configs()) {
      String name = config.name();
      for (String step : List.of("ows.1", "ows.n", "owa.1", "owa.n")) {
        sheet
            .row(
                step + ": KB written per update",
                sheet.steps(name, step),
                result -> Sheet.scaled(result.perOp(Counter.DEVICE_WRITE_BYTES), 1e3))
            .beside("");
      }
      Separation separation = config.settings().separation();
      if (separation != null) {
        tradeOff(sheet, config, new ValueLog(separation.garbageThreshold()));
        sheet
            .speedUp("rq.1: rate over " + INLINE, name, INLINE, "rq.1")
            .beside("published: ForestDB's was 0.015 to 0.38 of RocksDB's");
      }
    }
  }

  private static void tradeOff(Sheet sheet, Configuration config, ValueLog model) {
    List<StepResult> last = sheet.steps(config.name(), "owa.n");
    sheet
        .row("owa.n: write amplification", last, StepResult::writeAmplification)
        .beside("ForestDB's model: " + Figures.format(model.writeAmplification()));
    sheet
        .row("owa.n: space amplification", last, StepResult::spaceAmplification)
        .beside("ForestDB's model: " + Figures.format(model.spaceAmplification()));
    sheet
        .row(
            "owa.n: the same at its peak",
            last,
            step -> Sheet.scaled(step.peakDiskBytes(), config.data().bytes()))
        .beside("published: ForestDB's space grew past its bound");
  }
}

package dev.varve.bench.summary;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.Finding.Figure;
import dev.varve.bench.report.Ratio;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.planner.IoLatency;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Each read step against the baseline that took turns with it. */
final class IoEfficiencySummary {
  /** What was published for RocksDB with one client, by step. */
  private record Published(String addedCpuMicros, String predicted, String measured) {}

  private static final Map<String, Published> ONE_CLIENT =
      Map.of(
          "readrandom.1", new Published("8.330", "9,064", "8,350"),
          "readrandom2.1", new Published("7.607", "9,124", "8,327"),
          "readrandom3.1", new Published("6.534", "9,214", "8,400"));

  private static final int MIN_BYTES_PER_CALL = 4 << 10;
  private static final int MAX_BYTES_PER_CALL = 16 << 10;

  private IoEfficiencySummary() {}

  static void fill(Sheet sheet) {
    for (String step : sheet.stepNames(StepResult.BASELINE)) {
      List<StepResult> baseline = sheet.steps(StepResult.BASELINE, step);
      boolean alone = step.endsWith(".1");
      sheet
          .row(step + ": reads a second", baseline, StepResult::opsPerSec)
          .beside(alone ? "published: 9,884" : "published: 43,782");
      sheet
          .row(step + ": CPU per read, us", baseline, StepResult::cpuUsPerOp)
          .beside(alone ? "published: 10.9" : "published: 12.0");
      for (Configuration config : sheet.results().configs()) {
        compare(sheet, sheet.steps(config.name(), step), baseline.getFirst());
      }
      sheet
          .speedUp(step + ": rate over unaligned", "aligned", "unaligned", step)
          .beside("published: 1.08");
    }
  }

  private static void compare(Sheet sheet, List<StepResult> engines, StepResult baseline) {
    String step = baseline.step();
    Published published = ONE_CLIENT.get(step);
    sheet
        .rowOfFigures(step + ": efficiency", engines, engine -> efficiency(engine, baseline))
        .beside(published == null ? "published: 0.88" : "published: 0.84");
    sheet
        .row(
            step + ": CPU per read above baseline, us",
            engines,
            engine -> addedCpuMicros(engine, baseline))
        .beside("published: " + (published == null ? "7.3 to 9.9" : published.addedCpuMicros()));
    sheet
        .row(
            step + ": reads a second",
            engines,
            engine -> Sheet.scaled(readsPerQuery(engine), 1 / engine.opsPerSec()))
        .beside(published == null ? "" : "published: " + published.measured());
    sheet
        .row(
            step + ": reads a second by the model",
            engines,
            engine -> predictedRate(engine, baseline))
        .beside(published == null ? "" : "published: " + published.predicted());
  }

  static @Nullable Figure efficiency(StepResult engine, StepResult baseline) {
    Double reads = readsPerQuery(engine);
    return reads == null ? null : Figure.of(Ratio.of(engine, baseline)).times(reads);
  }

  static @Nullable Double addedCpuMicros(StepResult engine, StepResult baseline) {
    Double perRead = Sheet.quotient(engine.cpuUsPerOp(), readsPerQuery(engine));
    Double kernel = baseline.cpuUsPerOp();
    return perRead == null || kernel == null ? null : perRead - kernel;
  }

  private static @Nullable Double predictedRate(StepResult engine, StepResult baseline) {
    Double added = addedCpuMicros(engine, baseline);
    Double kernel = baseline.cpuUsPerOp();
    return added == null || kernel == null
        ? null
        : IoLatency.ofBaseline(baseline.opsPerSec(), kernel, baseline.threads())
            .readsPerSecond(added, engine.threads());
  }

  /** Where no device can be found, as in many containers, each direct read is one system call. */
  static @Nullable Double readsPerQuery(StepResult engine) {
    Double device = engine.perOp(Counter.DEVICE_READ_REQUESTS);
    Double fetched = engine.perOp(Counter.PROCESS_READ_BYTES);
    Double calls = engine.perOp(Counter.PROCESS_READ_CALLS);
    // Mapped reads make no calls, and buffered ones many that fetch nothing.
    boolean eachFetchesABlock =
        fetched != null
            && calls != null
            && fetched >= MIN_BYTES_PER_CALL * calls
            && fetched <= MAX_BYTES_PER_CALL * calls
            && calls > 0;
    return device == null && eachFetchesABlock ? calls : device;
  }
}

package dev.varve.bench.suite;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.Figure;
import dev.varve.bench.report.Ratio;
import dev.varve.bench.report.StepResult;
import dev.varve.options.Compression;
import dev.varve.planner.IoLatency;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures how close gets from storage come to the rate of the bare device, and how much CPU they
 * add. The configurations have {@code unaligned} and {@code aligned} blocks.
 *
 * <p>{@code readrandom} reads a tree of several levels, {@code readrandom2} the same data in one
 * level, and {@code readrandom3} that level without filters. Each runs with one client ({@code .1})
 * and with {@code --threads} clients ({@code .n}).
 *
 * <p>A baseline takes turns with the stores: as many clients that read random 8 KiB blocks of a
 * file directly, whatever read mode the engines have. There are three findings:
 *
 * <ul>
 *   <li>Efficiency is the engine's device reads per second divided by the baseline's. A value of 1
 *       or more means that the device held the baseline back, and says little about the engine.
 *   <li>Added CPU is the engine's CPU per device read minus the baseline's.
 *   <li>The model's rate is the number of clients divided by the sum of the baseline's latency and
 *       the added CPU. It assumes a free core for every client.
 * </ul>
 */
final class IoEfficiencySuite implements Experiment {
  /** What was published for RocksDB with one client, by step. */
  private record Published(String addedCpuMicros, String predicted, String measured) {}

  private static final Map<String, Published> ONE_CLIENT =
      Map.of(
          "readrandom.1", new Published("8.330", "9,064", "8,350"),
          "readrandom2.1", new Published("7.607", "9,124", "8,327"),
          "readrandom3.1", new Published("6.534", "9,214", "8,400"));

  private static final int MIN_BYTES_PER_CALL = 4 << 10;
  private static final int MAX_BYTES_PER_CALL = 16 << 10;

  @Override
  public Defaults defaults(boolean quick) {
    Defaults kind = Defaults.of(400, /* threads= */ 6, Setup.IO_DIRECT, Compression.NONE);
    return quick ? kind.sized(120_000, 0.3) : kind.sized(600_000, 1.5);
  }

  /** RocksDB aligns only uncompressed blocks. */
  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing("--setup --compression");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration base = options.base();
    Step.Sliced manyLevels = steps.readrandom();
    Step.Sliced oneLevel = manyLevels.named("readrandom2");
    Step.Sliced noFilters = manyLevels.named("readrandom3");
    return List.of(
        new Trial(
                List.of(base.named("unaligned"), base.named("aligned").with(Tweak.ALIGNED_BLOCKS)),
                steps.fillseq(),
                steps.overwritesome(),
                steps.flushMtL0(),
                manyLevels.alone(),
                manyLevels.together(),
                steps.compact(),
                oneLevel.alone(),
                oneLevel.together(),
                new Step.Maintain("drop_filters", Engine::compactAll, Tweak.NO_FILTERS),
                noFilters.alone(),
                noFilters.together())
            .besideBaseline());
  }

  /** Each read step against the baseline that took turns with it. */
  @Override
  public void addFindings(Sheet sheet) {
    for (String step : sheet.stepNames(StepResult.BASELINE)) {
      List<StepResult> baseline = sheet.steps(StepResult.BASELINE, step);
      boolean alone = step.endsWith(".1");
      sheet
          .row(step + ": reads a second", baseline, StepResult::opsPerSec)
          .beside(alone ? "published: 9,884" : "published: 43,782");
      sheet
          .row(step + ": CPU per read, us", baseline, StepResult::cpuUsPerOp)
          .beside(alone ? "published: 10.9" : "published: 12.0");
      for (Configuration config : sheet.configs()) {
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
    return reads == null ? null : Ratio.ofRates(engine, baseline).times(reads);
  }

  static @Nullable Double addedCpuMicros(StepResult engine, StepResult baseline) {
    Double perRead = Sheet.quotient(engine.cpuUsPerOp(), readsPerQuery(engine));
    Double kernel = baseline.cpuUsPerOp();
    return perRead == null || kernel == null ? null : perRead - kernel;
  }

  /** The CPU per read above the baseline's, in microseconds, for each slice. */
  static @Nullable List<Double> addedCpuInSlices(StepResult engine, StepResult baseline) {
    Double reads = readsPerQuery(engine);
    List<Double> own = engine.sliceCpuUsPerOp();
    List<Double> kernel = baseline.sliceCpuUsPerOp();
    return reads == null || own == null || kernel == null
        ? null
        : IntStream.range(0, own.size()).mapToObj(i -> own.get(i) / reads - kernel.get(i)).toList();
  }

  private static @Nullable Double predictedRate(StepResult engine, StepResult baseline) {
    Double added = addedCpuMicros(engine, baseline);
    Double kernel = baseline.cpuUsPerOp();
    return added == null || kernel == null
        ? null
        : IoLatency.ofBaseline(baseline.opsPerSec(), kernel, baseline.threads())
            .readsPerSecond(added, engine.threads());
  }

  /**
   * Device reads per query. Many containers hide the device, so read calls are counted there
   * instead, provided that each fetched about one block.
   */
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

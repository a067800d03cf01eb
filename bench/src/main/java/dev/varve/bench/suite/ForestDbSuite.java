package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.Client.Direction;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.Separation;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.engine.VarveLimits;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.report.Figures;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Compression;
import dev.varve.planner.ValueLog;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * The steps with which Mark Callaghan compared RocksDB and ForestDB. Value separation stands in for
 * ForestDB's design.
 *
 * <p>The configuration {@code inline} keeps values in the tree. In {@code separated-50}, Varve has
 * a garbage threshold of 50%, beside RocksDB's BlobDB, which has no such threshold. {@code
 * separated-25} is Varve alone at 25%.
 *
 * <p>After a load in shuffled order, each step runs with one thread ({@code .1}) and with {@code
 * --threads} ({@code .n}):
 *
 * <ul>
 *   <li>{@code ows} overwrites rows and syncs each write.
 *   <li>{@code pqw} gets keys and {@code rqw} reads ranges of 20 rows, beside a writer that makes
 *       1,000 puts a second.
 *   <li>{@code pq} and {@code rq} do the same without the writer.
 *   <li>{@code owa} overwrites without syncs for four times the duration, and then flushes.
 * </ul>
 *
 * <p>The findings set amplification beside ForestDB's model, which describes a steady state. To
 * reach that, {@code owa} must run long enough to overwrite the data several times.
 */
final class ForestDbSuite implements Experiment {
  private static final String INLINE = "inline";

  private static final int WRITER_PUTS_PER_SECOND = 1000;
  private static final int RANGE_ROWS = 20;

  /** Long enough to overwrite all rows, so that garbage reaches its threshold. */
  private static final int OVERWRITE_DURATIONS = 4;

  /** Compression is off, so that amplification can be compared with the published figures. */
  @Override
  public Defaults defaults(boolean quick) {
    Defaults kind = Defaults.of(400, /* threads= */ 4, Setup.CACHED, Compression.NONE);
    return quick
        ? kind.sized(20_000, 0.2, 32 * MIB, MIB)
        : kind.sized(200_000, 1, 256 * MIB, 4 * MIB);
  }

  @Override
  public Set<String> refusedOptions() {
    return Set.of("--sync", "--garbage-threshold");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    if (options.valueBytes() < VarveLimits.MIN_SEPARATED_BYTES) {
      throw new IllegalArgumentException(
          "--value-size must be at least "
              + VarveLimits.MIN_SEPARATED_BYTES
              + " for values to be separated");
    }
    Steps steps = new Steps(options);
    Configuration base = options.base().with(Tweak.SOME_SYNCED_WRITES);
    Step.Sliced ows = steps.syncedOverwrite("ows");
    Step.Sliced pq = steps.read("pq", Reads::point);
    Step.Sliced rq = steps.read("rq", Reads.ranges(Direction.FORWARD, RANGE_ROWS));
    Step.Sliced pqw = pq.named("pqw").besideWriter(WRITER_PUTS_PER_SECOND);
    Step.Sliced rqw = rq.named("rqw").besideWriter(WRITER_PUTS_PER_SECOND);
    double seconds = OVERWRITE_DURATIONS * options.durationSeconds() / options.pairs();
    BiFunction<String, Integer, Step> overwrite =
        (name, threads) ->
            new Step.TimedWrite(
                name, Writes::random, threads, seconds, /* flushes= */ true, options.pairs(), null);
    return List.of(
        new Trial(
            List.of(
                base.named("inline"),
                separated(base, 50, options),
                separated(base, 25, options).on(EngineKind.VARVE)),
            new Step.Load("load", Writes::shuffled, options.pairs()),
            ows.alone(),
            ows.together(),
            pqw.alone(),
            pqw.together(),
            rqw.alone(),
            rqw.together(),
            pq.alone(),
            pq.together(),
            rq.alone(),
            rq.together(),
            overwrite.apply("owa.1", 1),
            overwrite.apply("owa.n", options.threads())));
  }

  private static Configuration separated(
      Configuration base, int garbagePercent, RunOptions options) {
    Separation separation =
        new Separation(options.valueBytes(), garbagePercent / 100.0, options.blobAgeCutoff());
    return base.named("separated-" + garbagePercent).with(s -> s.withSeparation(separation));
  }

  /** What an update writes, and what separated values trade for writing less. */
  @Override
  public void addFindings(Sheet sheet) {
    for (Configuration config : sheet.configs()) {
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
            .beside("published: cached, ForestDB's was 0.38 of RocksDB's");
      }
    }
  }

  private static void tradeOff(Sheet sheet, Configuration config, ValueLog model) {
    List<StepResult> last = sheet.steps(config.name(), "owa.n");
    sheet
        .row("owa.n: write amplification", last, StepResult::writeAmplification)
        .beside("ForestDB in theory: " + Figures.format(model.writeAmplification()));
    sheet
        .row("owa.n: space amplification", last, StepResult::spaceAmplification)
        .beside("ForestDB in theory: " + Figures.format(model.spaceAmplification()));
    sheet
        .row(
            "owa.n: the same at its peak",
            last,
            step -> Sheet.scaled(step.peakDiskBytes(), config.data().bytes()))
        .beside("published: ForestDB's space grew past its bound at a threshold of 25%");
  }
}

package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.Separation;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.engine.VarveOptions;
import dev.varve.bench.meter.BlockDevice;
import dev.varve.bench.report.Figures;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Layout;
import dev.varve.options.ReadMode;
import dev.varve.planner.Design;
import dev.varve.planner.Profile;
import dev.varve.planner.ValueLog;
import dev.varve.planner.WriteModel;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures what sustained overwrites cost in writes, space and stalls under each layout. Each store
 * is loaded in key order ({@code fillseq}), then takes twice as many overwrites as it has rows, and
 * waits for compaction ({@code overwrite}). The configurations are:
 *
 * <ul>
 *   <li>{@code hybrid}, or {@code custom} with another {@code --layout}, beside leveled RocksDB. It
 *       also runs gets, ranges and {@code pacedwrite}, which puts at 80% of RocksDB's rate in
 *       {@code overwrite}.
 *   <li>{@code leveled} and {@code universal}, where both engines have that layout.
 *   <li>{@code lazy-leveling}, for Varve alone.
 *   <li>{@code defaults}, where each engine has its own layout and sizes in the same memory.
 *   <li>{@code 4k-inline} and {@code 4k-separated}, with values of 4 KiB. The first is RocksDB
 *       alone, and the second sets Varve's value separation beside BlobDB. To compare them at equal
 *       space, repeat it with other values of {@code --garbage-threshold} or {@code
 *       --blob-age-cutoff}.
 *   <li>{@code cold-buffered} and {@code cold-direct}, which compact a tenth of the rows from files
 *       that are not in the page cache, to show the size of compaction's reads.
 * </ul>
 *
 * <p>{@link #addFindings} has the targets.
 */
final class CompactionSuite implements Experiment {

  private static final int OVERWRITES_PER_ROW = 2;
  private static final int PACED_DURATIONS = 10;
  private static final double PACED_SHARE_OF_RATE = 0.8;
  private static final int LARGE_VALUE_BYTES = 4096;
  private static final double COLD_SHARE_OF_ROWS = 0.1;
  private static final long LARGE_READ_BYTES = 128 << 10;
  private static final String OVERWRITE = "overwrite";
  private static final String SEPARATED = "4k-separated";

  /** The data is 500 times a write buffer, which gives four levels. */
  @Override
  public Defaults defaults(boolean quick) {
    return quick
        ? Defaults.USUAL.sized(30_000, 0.2, 16 * MIB, MIB / 2)
        : Defaults.USUAL.sized(5_000_000, 3, 256 * MIB, 4 * MIB);
  }

  @Override
  public Set<String> refusedOptions() {
    return Set.of();
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration base = options.base();
    boolean usual =
        Layout.parse(options.settings().layout()).levels().equals(Layout.hybrid().levels());
    Step overwrite = steps.shaping("overwrite", OVERWRITES_PER_ROW, /* flushes= */ true);
    double pacedSeconds = PACED_DURATIONS * options.durationSeconds() / options.pairs();
    return List.of(
        new Trial(
            List.of(usual ? preset(base, "hybrid") : base.named("custom")),
            steps.fillseq(),
            overwrite,
            steps.readrandom(),
            steps.fwdrange(),
            new Step.Paced(
                "pacedwrite",
                Writes::random,
                pacedSeconds,
                options.pairs(),
                overwrite.name(),
                PACED_SHARE_OF_RATE)),
        new Trial(List.of(preset(base, "leveled")), steps.fillseq(), overwrite),
        new Trial(List.of(preset(base, "universal")), steps.fillseq(), overwrite),
        new Trial(
            List.of(preset(base, "lazy-leveling").on(EngineKind.VARVE)),
            steps.fillseq(),
            overwrite),
        new Trial(List.of(onDefaults(base)), steps.fillseq(), overwrite),
        new Trial(largeValues(options), steps.fillseq(), overwrite),
        new Trial(
            List.of(cold(base, ReadMode.BUFFERED), cold(base, ReadMode.DIRECT)),
            steps.fillseq(),
            steps.shaping("overwritesome", 0.25, /* flushes= */ true),
            steps.compact()));
  }

  private static Configuration preset(Configuration base, String layout) {
    return base.named(layout).with(s -> s.withLayout(layout));
  }

  /** Each engine has its own layout and sizes, and RocksDB the largest write buffers that fit. */
  private static Configuration onDefaults(Configuration base) {
    long memory = base.settings().memoryBytes();
    long buffer = Math.min(EngineSettings.DEFAULT_WRITE_BUFFER_BYTES, memory / 4);
    return base.named("defaults")
        .with(Tweak.DEFAULT_SIZES)
        .with(s ->
            s.withLayout(EngineSettings.DEFAULT_LAYOUT).withMemory(memory - 4 * buffer, buffer));
  }

  private static List<Configuration> largeValues(RunOptions options) {
    Configuration base = options.base();
    Configuration large = base.withData(base.data().withValues(LARGE_VALUE_BYTES));
    Separation separation =
        new Separation(LARGE_VALUE_BYTES, options.garbageThreshold(), options.blobAgeCutoff());
    return List.of(
        large.named("4k-inline").on(EngineKind.ROCKSDB),
        large.named("4k-separated").with(s -> s.withSeparation(separation)));
  }

  private static Configuration cold(Configuration base, ReadMode mode) {
    DataSpec data = base.data().scaled(COLD_SHARE_OF_ROWS);
    long cacheBytes = Setup.smallCacheBytes(data.bytes());
    return base.named("cold-" + Labels.of(mode))
        .withData(data)
        .keptOutOfPageCache()
        .with(s -> s.withReadMode(mode).withMemory(cacheBytes, s.writeBufferBytes()));
  }

  @Override
  public void addFindings(Sheet sheet) {
    List.of("hybrid", "custom").forEach(config -> besidePeer(sheet, config));
    List.of("leveled", "universal", "defaults").forEach(config -> likeForLike(sheet, config));
    separated(sheet);
    List.of("cold-buffered", "cold-direct").forEach(config -> coldReads(sheet, config));
    sheet.configs().forEach(config -> besideModel(sheet, config));
  }

  private static void besidePeer(Sheet sheet, String config) {
    List<StepResult> overwrite = sheet.steps(config, OVERWRITE);
    sheet
        .row("write amplification", overwrite, StepResult::writeAmplification)
        .overPeer()
        .target("at most 0.75x of leveled", ratio -> ratio <= 0.75);
    space(sheet, overwrite, "at most 1.1x", 1.1);
    sheet
        .row("gets a second", sheet.steps(config, "readrandom"), StepResult::opsPerSec)
        .overPeerInPairs()
        .target("ahead", ratio -> ratio > 1);
    sheet
        .row("ranges a second", sheet.steps(config, "fwdrange"), StepResult::opsPerSec)
        .overPeerInPairs()
        .target("ahead", ratio -> ratio > 1);
    sheet
        .row("puts a second, flat out", overwrite, StepResult::opsPerSec)
        .overPeerInPairs()
        .explaining("");
    sheet
        .row("the same in the slowest interval", overwrite, CompactionSuite::slowestInterval)
        .target("above 0", rate -> rate > 0);

    List<StepResult> paced = sheet.steps(config, "pacedwrite");
    sheet
        .row("puts a second, offered", paced, StepResult::offeredOpsPerSec)
        .explaining("80% of what RocksDB sustains");
    sheet
        .row("put p99.9 at that rate, us", paced, StepResult::p999Us)
        .inPairs(Sheet.ROCKSDB, StepResult::sliceP999Us)
        .target("at most 0.5x", ratio -> ratio <= 0.5);
    sheet
        .row("p99.9 of the driver's own lag, us", paced, StepResult::pacerLagP999Us)
        .explaining("");
  }

  private static void likeForLike(Sheet sheet, String config) {
    List<StepResult> overwrite = sheet.steps(config, OVERWRITE);
    String remark =
        config.equals("defaults") ? "each engine's own layout and sizes" : "both " + config;
    sheet
        .row("write amplification", overwrite, StepResult::writeAmplification)
        .overPeer()
        .explaining(remark);
    settled(sheet, overwrite).explaining(remark);
  }

  private static void separated(Sheet sheet) {
    List<StepResult> separated = sheet.steps(SEPARATED, OVERWRITE);
    List<StepResult> inline = sheet.steps("4k-inline", OVERWRITE);
    if (!inline.isEmpty()) {
      Stream<StepResult> ours =
          separated.stream().filter(step -> step.engine().equals(Sheet.VARVE));
      sheet
          .row(
              "write amplification, beside leveled",
              Stream.concat(ours, inline.stream()).toList(),
              StepResult::writeAmplification)
          .overPeer()
          .target("at most 0.4x", ratio -> ratio <= 0.4);
    }
    sheet
        .row("write amplification, beside BlobDB", separated, StepResult::writeAmplification)
        .overPeer()
        .target("at most 1x", ratio -> ratio <= 1);
    space(sheet, separated, "equal: at most 1.05x", 1.05);
  }

  private static void space(Sheet sheet, List<StepResult> steps, String target, double maxRatio) {
    settled(sheet, steps).target(target, ratio -> ratio <= maxRatio);
    sheet
        .row(
            "all files at their peak, MiB",
            steps,
            step -> Sheet.scaled(step.peakDiskBytes(), (double) MIB))
        .overPeer()
        .explaining("");
  }

  private static Sheet.Row settled(Sheet sheet, List<StepResult> steps) {
    Sheet.Metric size = step -> requireNonNull(step.shape()).bytes() / (double) MIB;
    return sheet.row("tables and blobs once settled, MiB", steps, size).overPeer();
  }

  private static void coldReads(Sheet sheet, String config) {
    BlockDevice.Facts device = sheet.results().environment().device();
    Long limit = device == null ? null : device.maxRequestBytes();
    long leastKib = Math.min(LARGE_READ_BYTES, requireNonNullElse(limit, LARGE_READ_BYTES)) >> 10;
    String limitInWords = limit == null ? "unknown" : String.valueOf(limit >> 10);
    sheet
        .row(
            "mean device read of a compaction, KiB",
            sheet.steps(config, "compact"),
            step -> Sheet.scaled(step.meanReadRequestBytes(), 1024))
        .target(
            "at least " + leastKib + "; max_sectors_kb is " + limitInWords, kib -> kib >= leastKib);
  }

  private static void besideModel(Sheet sheet, Configuration config) {
    Optional<StepResult> load = sheet.find(Sheet.VARVE, config.name(), "fillseq");
    Optional<StepResult> overwrite = sheet.find(Sheet.VARVE, config.name(), OVERWRITE);
    if (load.isPresent() && overwrite.isPresent()) {
      double predicted = predictedWriteAmplification(config, load.get(), overwrite.get().ops());
      sheet
          .row(
              "write amplification, beside the plan",
              List.of(overwrite.get()),
              StepResult::writeAmplification)
          .over(predicted)
          .target(
              "the plan's " + Figures.format(predicted) + " is within 25%",
              ratio -> Math.abs(1 / ratio - 1) <= 0.25);
    }
  }

  /** The planner's prediction. Its only measured input is how well the loaded rows compressed. */
  private static double predictedWriteAmplification(
      Configuration config, StepResult load, long overwrites) {
    DataSpec data = config.data();
    EngineSettings settings = config.settings();
    Separation separation = settings.separation();
    Profile profile =
        new Profile(
            data.keys(),
            data.keyBytes(),
            data.valueBytes(),
            requireNonNull(load.shape()).bytes() / data.bytes(),
            settings.memoryBytes(),
            VarveOptions.tuning(settings),
            (double) overwrites / data.keys(),
            /* flatOut= */ true);
    Design design =
        new Design(
            Layout.parse(settings.layout()),
            separation == null ? null : new ValueLog(separation.garbageThreshold()));
    return new WriteModel(profile, design).writeAmplification();
  }

  private static @Nullable Double slowestInterval(StepResult step) {
    return step.intervalOpsPerSec().stream().min(Double::compare).orElse(null);
  }
}

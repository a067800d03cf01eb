package dev.varve.bench.summary;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.Separation;
import dev.varve.bench.engine.VarveOptions;
import dev.varve.bench.meter.BlockDevice;
import dev.varve.bench.report.Figures;
import dev.varve.bench.report.StepResult;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.workload.DataSpec;
import dev.varve.options.Layout;
import dev.varve.planner.Design;
import dev.varve.planner.Profile;
import dev.varve.planner.ValueLog;
import dev.varve.planner.WriteModel;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The targets that Varve's compaction is held to. */
final class CompactionSummary {
  private static final String OVERWRITE = "overwrite";
  private static final String SEPARATED = "4k-separated";
  private static final double MIB = 1 << 20;
  private static final long LARGE_READ_BYTES = 128 << 10;

  private final Sheet sheet;

  private CompactionSummary(Sheet sheet) {
    this.sheet = sheet;
  }

  static void fill(Sheet sheet) {
    CompactionSummary summary = new CompactionSummary(sheet);
    List.of("hybrid", "custom").forEach(summary::besidePeer);
    summary.separated();
    List.of("cold-buffered", "cold-direct").forEach(summary::coldReads);
    sheet.results().configs().forEach(summary::besideModel);
  }

  private void besidePeer(String config) {
    List<StepResult> overwrite = sheet.steps(config, OVERWRITE);
    sheet
        .row("write amplification", overwrite, StepResult::writeAmplification)
        .overPeer()
        .target("at most 0.75x", ratio -> ratio <= 0.75);
    space(overwrite, "at most 1.1x", 1.1);
    sheet
        .row("gets a second", sheet.steps(config, "readrandom"), StepResult::opsPerSec)
        .overPeerInPairs()
        .target("ahead", ratio -> ratio > 1);
    sheet
        .row("ranges a second", sheet.steps(config, "fwdrange"), StepResult::opsPerSec)
        .overPeerInPairs()
        .target("ahead", ratio -> ratio > 1);
    sheet.row("puts a second, flat out", overwrite, StepResult::opsPerSec).overPeer().beside("");
    sheet
        .row("the same in the slowest interval", overwrite, CompactionSummary::slowestInterval)
        .target("above 0", rate -> rate > 0);

    List<StepResult> paced = sheet.steps(config, "pacedwrite");
    sheet
        .row("puts a second, offered", paced, StepResult::offeredOpsPerSec)
        .beside("80% of what RocksDB sustains");
    sheet
        .row("put p99.9 at that rate, us", paced, StepResult::p999Us)
        .overPeer()
        .target("at most 0.5x", ratio -> ratio <= 0.5);
    sheet.row("p99.9 of the driver's own lag, us", paced, StepResult::pacerLagP999Us).beside("");
  }

  private void separated() {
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
    space(separated, "equal: at most 1.05x", 1.05);
  }

  private void space(List<StepResult> steps, String target, double maxRatio) {
    sheet
        .row(
            "tables and blobs once settled, MiB",
            steps,
            step -> requireNonNull(step.shape()).bytes() / MIB)
        .overPeer()
        .target(target, ratio -> ratio <= maxRatio);
    sheet
        .row("all files at their peak, MiB", steps, step -> Sheet.scaled(step.peakDiskBytes(), MIB))
        .overPeer()
        .beside("");
  }

  private void coldReads(String config) {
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

  private void besideModel(Configuration config) {
    Optional<StepResult> load = sheet.results().find(Sheet.VARVE, config.name(), "fillseq");
    Optional<StepResult> overwrite = sheet.results().find(Sheet.VARVE, config.name(), OVERWRITE);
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

  /** Of what was measured the model learns only how well the load compressed. */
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

package dev.varve.planner;

import static dev.varve.planner.Uniform.density;

import dev.varve.internal.policy.Debt;
import dev.varve.internal.policy.FlushSize;
import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Ladder.Rung;
import dev.varve.internal.policy.OutputFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Follows overwrites down the levels, to find what each level writes and holds. */
public final class WriteModel {
  private static final int FLUSHES_TO_SETTLE = 50;

  /**
   * One thread of compaction writes about so many bytes while one writer fills a flush with one.
   */
  private static final double KEEPS_UP = 2.5;

  private static final double FILL_STEP = 0.02;

  private final Profile profile;
  private final @Nullable BlobModel blobs;
  private final double lastLevelBytes;
  private final Ladder ladder;
  private final List<Stage> stages = new ArrayList<>();
  private final List<LevelLoad> levels = new ArrayList<>();

  public WriteModel(Profile profile, Design design) {
    this.profile = profile;
    this.lastLevelBytes = profile.keys() * design.rowBytes(profile) * profile.compressedShare();
    double span = profile.writesPerFlush() / profile.keys();
    this.ladder =
        Ladder.of(
            design.layout(), asTheEngineSeesIt(density(span) * lastLevelBytes), lastLevelBytes);
    double fill = 1;
    follow(fill, span);
    // The levels overfill only until compaction has little enough to do, or pacing sets in.
    while (profile.flatOut() && fill < Debt.pacedFill(ladder) && compactionPerFlush() > KEEPS_UP) {
      fill = Math.min(fill + FILL_STEP, Debt.pacedFill(ladder));
      follow(fill, span);
    }
    this.blobs = design.valueLog() == null ? null : blobsIn(design.valueLog());
  }

  /** Table and blob bytes over the bytes of keys and values, during the overwrites. */
  public double writeAmplification() {
    double tables = levels.stream().mapToDouble(LevelLoad::writeAmp).sum();
    return tables
        + (blobs == null ? 0 : blobs.bytesWritten(collectingShare(blobs)) / profile.dataBytes());
  }

  /** The size on disk over that of the live data, on average over time. */
  public double spaceAmplification() {
    return sum(Stage::density) * (blobs == null ? 1 : blobs.meanSpace());
  }

  /** The same when every level is as full as it gets. */
  public double peakSpaceAmplification() {
    return sum(Stage::peakDensity) * (blobs == null ? 1 : blobs.peakSpace());
  }

  /** From the top. */
  public List<LevelLoad> levels() {
    return List.copyOf(levels);
  }

  /** The log, and what is written, all of which a compaction later reads once. */
  double deviceBytesPerPut() {
    return profile.entryBytes() * (1 + 2 * writeAmplification());
  }

  /** Works out each level, when all are so full. */
  private void follow(double fill, double flushSpan) {
    stages.clear();
    levels.clear();
    double span = flushSpan;
    double reaching = 1;
    for (Rung rung : ladder.rungs()) {
      Stage stage =
          Stage.of(rung, fill, lastLevelBytes, span, /* arrivesWhole= */ stages.size() == 1);
      stages.add(stage);
      levels.add(loadOf(rung, stage, reaching));
      // After a load the levels are empty, and what fills one never reaches the next.
      reaching = Math.max(0, reaching - stage.heldSpan() / profile.overwrites());
      span = stage.period();
    }
  }

  private double compactionPerFlush() {
    return levels.stream().skip(1).mapToDouble(LevelLoad::writeAmp).sum()
        / levels.getFirst().writeAmp();
  }

  /** The engine's idea of a flush moves in coarse steps, and decides which levels there are. */
  private double asTheEngineSeesIt(double flushBytes) {
    FlushSize size = new FlushSize(profile.writeBufferBytes());
    for (int flush = 0; flush < FLUSHES_TO_SETTLE; flush++) {
      size.observe(Math.round(flushBytes), 1);
    }
    return (double) size.bytes();
  }

  private LevelLoad loadOf(Rung rung, Stage stage, double reaching) {
    double bytes = stage.density() * lastLevelBytes;
    return new LevelLoad(
        rung.shape().toString().replace("+", ""),
        bytes,
        stage.density(),
        stage.runs(),
        Math.ceil(bytes / stage.runs() / profile.tableBytes(lastLevelBytes)),
        OutputFormat.filterBits(ladder, rung.level(), profile.tuning().filterBitsPerKey()),
        reaching * stage.entriesPerWrite() * lastLevelBytes / profile.dataBytes());
  }

  private BlobModel blobsIn(ValueLog log) {
    double valueBytes = (double) profile.keys() * profile.valueBytes() * profile.compressedShare();
    double arrival = density(stages.get(stages.size() - 2).period());
    return new BlobModel(log, valueBytes, lastLevelBytes, arrival / levels.getLast().filesPerRun());
  }

  /** Nothing is collected until the levels have filled, and then the garbage has built up. */
  private double collectingShare(BlobModel blobs) {
    return Math.max(
        0, 1 - (sum(Stage::heldSpan) + blobs.spanBeforeCollecting()) / profile.overwrites());
  }

  private double sum(ToDoubleFunction<Stage> figure) {
    return stages.stream().mapToDouble(figure).sum();
  }
}

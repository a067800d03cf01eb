package dev.varve.bench.model;

import static dev.varve.bench.model.Uniform.density;

import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Ladder.Rung;
import dev.varve.internal.policy.OutputFormat;
import java.util.ArrayList;
import java.util.List;

/** Follows overwrites down the levels, to find what each level writes and holds. */
public final class WriteModel {
  private final Profile profile;
  private final Design design;
  private final double lastLevelBytes;
  private final Ladder ladder;
  private final List<Stage> stages = new ArrayList<>();
  private final List<LevelLoad> levels = new ArrayList<>();

  public WriteModel(Profile profile, Design design) {
    this.profile = profile;
    this.design = design;
    this.lastLevelBytes = profile.keys() * design.rowBytes(profile) * profile.compressedShare();
    double span = profile.writesPerFlush() / profile.keys();
    this.ladder = Ladder.of(design.layout(), density(span) * lastLevelBytes, lastLevelBytes);
    double reaching = 1;
    for (Rung rung : ladder.rungs()) {
      Stage stage = Stage.of(rung, lastLevelBytes, span, /* arrivesWhole= */ stages.size() == 1);
      stages.add(stage);
      levels.add(loadOf(rung, stage, reaching));
      // After a load the levels are empty, and what fills one never reaches the next.
      reaching = Math.max(0, reaching - stage.heldSpan() / profile.overwrites());
      span = stage.period();
    }
  }

  /** Table and blob bytes over the bytes of keys and values, during the overwrites. */
  public double writeAmplification() {
    double tables = levels.stream().mapToDouble(LevelLoad::writeAmp).sum();
    return tables + blobBytes() / profile.dataBytes() * timesValuesAreWritten();
  }

  /** The size on disk over that of the live data, on average over time. */
  public double spaceAmplification() {
    return spaceAt(stages.stream().mapToDouble(Stage::density).sum());
  }

  /** The same when every level is as full as it gets. */
  public double peakSpaceAmplification() {
    return spaceAt(stages.stream().mapToDouble(Stage::peakDensity).sum());
  }

  /** From the top. */
  public List<LevelLoad> levels() {
    return List.copyOf(levels);
  }

  /** The log, and what is written, all of which a compaction later reads once. */
  double deviceBytesPerPut() {
    return profile.entryBytes() * (1 + 2 * writeAmplification());
  }

  private LevelLoad loadOf(Rung rung, Stage stage, double reaching) {
    double bytes = stage.density() * lastLevelBytes;
    return new LevelLoad(
        rung.shape().toString().replace("+", ""),
        bytes,
        stage.density(),
        stage.runs(),
        Math.ceil(bytes / stage.runs() / profile.tuning().tableBytes()),
        OutputFormat.filterBits(ladder, rung.level(), profile.tuning().filterBitsPerKey()),
        reaching * stage.entriesPerWrite() * lastLevelBytes / profile.dataBytes());
  }

  /** The live values that are separated. */
  private double blobBytes() {
    return design.valueLog() == null
        ? 0
        : (double) profile.keys() * profile.valueBytes() * profile.compressedShare();
  }

  private double timesValuesAreWritten() {
    ValueLog log = design.valueLog();
    if (log == null) {
      return 0;
    }
    // Nothing is collected until the levels have filled, and then the garbage has built up.
    double delay =
        stages.stream().mapToDouble(Stage::heldSpan).sum() + log.spaceAmplification() - 1;
    return 1 + Math.max(0, 1 - delay / profile.overwrites()) * (log.pooledWriteAmplification() - 1);
  }

  /** A value is not known to be dead while any level refers to it. */
  private double spaceAt(double entriesPerKey) {
    double garbage = design.valueLog() == null ? 1 : design.valueLog().spaceAmplification();
    return entriesPerKey
        * (lastLevelBytes + blobBytes() * garbage)
        / (lastLevelBytes + blobBytes());
  }
}

package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import java.util.OptionalInt;
import java.util.Set;

/** The experiments that the lab can run. */
public enum Suite {
  SEQUENCE,
  IO_EFFICIENCY,
  READ_MODES,
  FORESTDB,
  INSERT,
  CPU,
  COMPACTION,
  SPEED;

  public Defaults defaults(boolean quick) {
    return experiment().defaults(quick);
  }

  /** How often its writes run by default, or empty if it cannot repeat them. */
  public OptionalInt pairs(boolean quick) {
    return experiment().pairs(quick);
  }

  /** The options that the suite sets itself or has no use for. */
  public Set<String> refusedOptions() {
    return experiment().refusedOptions();
  }

  Experiment experiment() {
    return switch (this) {
      case SEQUENCE -> new SequenceSuite();
      case IO_EFFICIENCY -> new IoEfficiencySuite();
      case READ_MODES -> new ReadModesSuite();
      case FORESTDB -> new ForestDbSuite();
      case INSERT -> new InsertSuite();
      case CPU -> new CpuSuite();
      case COMPACTION -> new CompactionSuite();
      case SPEED -> new SpeedSuite();
    };
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }
}

package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import java.util.Set;

/** The experiments that the lab can run. */
public enum Suite {
  SEQUENCE,
  IO_EFFICIENCY,
  READ_MODES,
  FORESTDB,
  INSERT,
  CPU,
  COMPACTION;

  public Defaults defaults(boolean quick) {
    return experiment().defaults(quick);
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
    };
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }
}

package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import java.util.Set;

/** The experiments that the lab can run. */
public enum Suite {
  SEQUENCE(new SequenceSuite()),
  YCSB(new YcsbSuite()),
  SERVICE(new ServiceSuite()),
  IO_EFFICIENCY(new IoEfficiencySuite()),
  READ_MODES(new ReadModesSuite()),
  FORESTDB(new ForestDbSuite()),
  INSERT(new InsertSuite()),
  CPU(new CpuSuite()),
  COMPACTION(new CompactionSuite()),
  SPEED(new SpeedSuite());

  @SuppressWarnings("ImmutableEnumChecker") // None has any state.
  private final Experiment experiment;

  Suite(Experiment experiment) {
    this.experiment = experiment;
  }

  public Defaults defaults(boolean quick) {
    return experiment.defaults(quick);
  }

  /** See {@link Experiment#memoryBytes}. */
  public long memoryBytes(double dataBytes) {
    return experiment.memoryBytes(dataBytes);
  }

  /** The options that the suite sets itself or has no use for. */
  public Set<String> refusedOptions() {
    return experiment.refusedOptions();
  }

  Experiment experiment() {
    return experiment;
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }
}

package dev.varve.bench.suite;

import dev.varve.bench.Labels;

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

  public Experiment experiment() {
    return experiment;
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }
}

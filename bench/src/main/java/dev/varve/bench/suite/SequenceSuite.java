package dev.varve.bench.suite;

import java.util.List;

/** The sequence that Mark Callaghan runs on RocksDB releases. */
final class SequenceSuite implements Experiment {
  @Override
  public Defaults defaults(boolean quick) {
    return quick ? Defaults.USUAL.sized(200_000, 0.75) : Defaults.USUAL;
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    return List.of(
        new Trial(
            List.of(options.base()),
            steps.fillseq(),
            steps.readrandom(),
            steps.fwdrange(),
            steps.multireadrandom(),
            steps.overwritesome(),
            steps.flushMtL0(),
            steps.revrangewhilewriting(),
            steps.fwdrangewhilewriting(),
            steps.readwhilewriting(),
            steps.overwrite("overwriteandwait", 1)));
  }
}

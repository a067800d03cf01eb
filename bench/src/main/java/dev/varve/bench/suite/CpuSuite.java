package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.workload.CountedRead;
import dev.varve.bench.workload.Writes;
import java.util.List;
import java.util.Set;

/** Why a cached read of an LSM tree takes more CPU than one of a B-tree. */
final class CpuSuite implements Experiment {
  /** Three runs in level 0, one short of a compaction, and a memtable that is partly full. */
  private static final double RECENT_MEMTABLES = 3.5;

  /** About what a memtable adds to a row. */
  private static final int ENTRY_OVERHEAD_BYTES = 56;

  private static final double OVERWRITTEN_SHARE = 0.2;

  /** The data is hundreds of times a write buffer, which gives several levels. */
  @Override
  public Defaults defaults(boolean quick) {
    return quick
        ? Defaults.USUAL.sized(120_000, 0.75, 256 * MIB, MIB / 2)
        : Defaults.USUAL.sized(2_000_000, 3, 2048 * MIB, 2 * MIB);
  }

  /** LMDB reads only through the page cache. */
  @Override
  public Set<String> refusedOptions() {
    return Set.of("--setup", "--garbage-threshold", "--blob-age-cutoff");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration config = options.base().on(EngineKind.VARVE, EngineKind.ROCKSDB, EngineKind.LMDB);
    double recentRows =
        RECENT_MEMTABLES
            * config.settings().writeBufferBytes()
            / (config.data().rowBytes() + ENTRY_OVERHEAD_BYTES);
    return List.of(
        new Trial(
            List.of(config),
            steps.fillseq(),
            steps.overwrite("overwrite", OVERWRITTEN_SHARE),
            steps.flushMtL0(),
            new Step.Write(
                "fill_mt_l0",
                Writes::random,
                1,
                recentRows / config.data().keys(),
                /* flushes= */ false),
            steps.read("get", CountedRead.GET),
            steps.read("seek", CountedRead.SEEK),
            steps.read("next", CountedRead.NEXT)));
  }
}

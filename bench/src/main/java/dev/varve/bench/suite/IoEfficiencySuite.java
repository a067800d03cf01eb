package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.Tweak;
import dev.varve.options.Compression;
import java.util.List;
import java.util.Set;

/** How close gets from storage come to the rate of the bare device, and what CPU they add. */
final class IoEfficiencySuite implements Experiment {
  @Override
  public Defaults defaults(boolean quick) {
    Defaults full =
        new Defaults(
            600_000,
            /* valueBytes= */ 400,
            /* threads= */ 6,
            /* durationSeconds= */ 1.5,
            Setup.IO_DIRECT,
            2048 * MIB,
            64 * MIB,
            Compression.NONE);
    return quick ? full.sized(120_000, 0.3) : full;
  }

  /** RocksDB aligns only uncompressed blocks. */
  @Override
  public Set<String> refusedOptions() {
    return Set.of("--setup", "--compression", "--garbage-threshold", "--blob-age-cutoff");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration base = options.base();
    Step.Sliced manyLevels = steps.readrandom();
    Step.Sliced oneLevel = manyLevels.named("readrandom2");
    Step.Sliced noFilters = manyLevels.named("readrandom3");
    return List.of(
        new Trial(
                List.of(base.named("unaligned"), base.named("aligned").with(Tweak.ALIGNED_BLOCKS)),
                steps.fillseq(),
                steps.overwritesome(),
                steps.flushMtL0(),
                manyLevels.alone(),
                manyLevels.together(),
                steps.compact(),
                oneLevel.alone(),
                oneLevel.together(),
                new Step.Maintain("drop_filters", Engine::compactAll, Tweak.NO_FILTERS),
                noFilters.alone(),
                noFilters.together())
            .besideBaseline());
  }
}

package dev.varve.bench.suite;

import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.Separation;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Layout;
import dev.varve.options.ReadMode;
import java.util.List;
import java.util.Set;

/** What sustained overwrites cost in writing, space and stalls, under each layout. */
final class CompactionSuite implements Experiment {
  private static final int OVERWRITES_PER_ROW = 2;
  private static final int PACED_DURATIONS = 10;
  private static final double PACED_SHARE_OF_RATE = 0.8;
  private static final int LARGE_VALUE_BYTES = 4096;
  private static final double COLD_SHARE_OF_ROWS = 0.1;

  /** The data is 500 times a write buffer, which gives four levels. */
  @Override
  public Defaults defaults(boolean quick) {
    return quick
        ? Defaults.USUAL.sized(30_000, 0.2, 16 * MIB, MIB / 2)
        : Defaults.USUAL.sized(5_000_000, 3, 256 * MIB, 4 * MIB);
  }

  @Override
  public Set<String> refusedOptions() {
    return Set.of();
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    if (Layout.parse(options.settings().layout()).equals(Layout.universal())) {
      throw new IllegalArgumentException(
          "this suite keeps RocksDB leveled: use --configs universal in place of --layout");
    }
    Steps steps = new Steps(options);
    Configuration base = options.base();
    boolean usual = Layout.parse(options.settings().layout()).equals(Layout.hybrid());
    Step overwrite = steps.overwrite("overwrite", OVERWRITES_PER_ROW);
    double pacedSeconds = PACED_DURATIONS * options.durationSeconds();
    return List.of(
        new Trial(
            List.of(base.named(usual ? "hybrid" : "custom")),
            steps.fillseq(),
            overwrite,
            steps.readrandom(),
            steps.fwdrange(),
            new Step.Paced(
                "pacedwrite", Writes::random, pacedSeconds, overwrite.name(), PACED_SHARE_OF_RATE)),
        new Trial(List.of(preset(base, "leveled")), steps.fillseq(), overwrite),
        new Trial(List.of(preset(base, "universal")), steps.fillseq(), overwrite),
        new Trial(List.of(preset(base, "lazy-leveling")), steps.fillseq(), overwrite),
        new Trial(largeValues(options), steps.fillseq(), overwrite),
        new Trial(
            List.of(cold(base, ReadMode.BUFFERED), cold(base, ReadMode.DIRECT)),
            steps.fillseq(),
            steps.overwrite("overwritesome", 0.25),
            steps.compact()));
  }

  private static Configuration preset(Configuration base, String layout) {
    return base.named(layout).on(EngineKind.VARVE).with(s -> s.withLayout(layout));
  }

  private static List<Configuration> largeValues(RunOptions options) {
    Configuration base = options.base();
    Configuration large = base.withData(base.data().withValues(LARGE_VALUE_BYTES));
    Separation separation =
        new Separation(LARGE_VALUE_BYTES, options.garbageThreshold(), options.blobAgeCutoff());
    return List.of(
        large.named("4k-inline").on(EngineKind.ROCKSDB),
        large.named("4k-separated").with(s -> s.withSeparation(separation)));
  }

  private static Configuration cold(Configuration base, ReadMode mode) {
    DataSpec data = base.data().scaled(COLD_SHARE_OF_ROWS);
    long cacheBytes = Setup.smallCacheBytes(data.bytes());
    return base.named("cold-" + Labels.of(mode))
        .withData(data)
        .keptOutOfPageCache()
        .with(s -> s.withReadMode(mode).withMemory(cacheBytes, s.writeBufferBytes()));
  }
}

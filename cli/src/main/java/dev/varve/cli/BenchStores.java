package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static dev.varve.cli.UsageException.requireBetween;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.Knobs;
import dev.varve.bench.suite.Defaults;
import dev.varve.bench.suite.Setup;
import dev.varve.bench.workload.DataSpec;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.Layout;
import dev.varve.options.ReadMode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code bench} that set the stores up, alike for all engines. */
final class BenchStores {
  @Option(
      names = "--setup",
      paramLabel = "NAME",
      description =
          "Where reads find their data: ${COMPLETION-CANDIDATES}. Except with cached, the"
              + " memory defaults to at most a tenth of the data, and at least 16MiB.")
  private @Nullable Setup setup;

  @Option(
      names = "--cache-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description =
          "Each store's cache. Its memory is this plus four write buffers, and at least"
              + " 16MiB.")
  private @Nullable Long cacheBytes;

  @Option(
      names = "--write-buffer-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description = "The size of a memtable. Tables and levels scale with it.")
  private @Nullable Long writeBufferBytes;

  @Option(
      names = "--layout",
      paramLabel = "LAYOUT",
      description =
          "adaptive (the default), hybrid, leveled, universal, lazy-leveling, or text like T4,L10+,L10. RocksDB is leveled unless this is universal.")
  private String layout = EngineSettings.DEFAULT_LAYOUT;

  @Option(
      names = "--compaction-read-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      description =
          "The size of compaction's reads, from 4KiB to 256KiB (default: each engine's"
              + " own). In RocksDB this is compaction_readahead_size.")
  private @Nullable Long compactionReadBytes;

  @Option(
      names = "--read-mode",
      paramLabel = "MODE",
      description =
          "buffered, direct or mapped (default: as --setup implies). The run fails if an"
              + " engine cannot read that way.")
  private @Nullable ReadMode readMode;

  @Option(names = "--compression", paramLabel = "CODEC", description = "none, lz4 or zstd.")
  private @Nullable Compression compression;

  @Option(names = "--sync", description = "Sync the log on every write.")
  private boolean sync;

  @Option(
      names = "--garbage-threshold",
      paramLabel = "SHARE",
      description =
          "The share of garbage in Varve's blob files at which it rewrites some (default:"
              + " 0.2).")
  private double garbageThreshold = 0.2;

  @Option(
      names = "--blob-age-cutoff",
      paramLabel = "SHARE",
      description = "The oldest share of RocksDB's blob files that it collects (default: 0.25).")
  private double blobAgeCutoff = 0.25;

  /** Adjusts an uncached set-up to the read mode, and refuses the two if they contradict. */
  Setup setup(Defaults defaults) {
    Setup chosen = requireNonNullElse(setup, defaults.setup());
    if (readMode == null || chosen == Setup.CACHED) {
      return chosen;
    }
    boolean direct = readMode == ReadMode.DIRECT;
    require(
        setup == null || direct == (setup == Setup.IO_DIRECT),
        "--setup " + setup + " contradicts --read-mode " + Labels.of(readMode));
    return direct ? Setup.IO_DIRECT : chosen.isIoBound() ? Setup.IO_BUFFERED : chosen;
  }

  boolean hasCacheSize() {
    return cacheBytes != null;
  }

  /** {@code memoryBytes} replaces the size of the cache, unless it is 0. */
  EngineSettings settings(Defaults defaults, DataSpec data, long memoryBytes) {
    Setup chosen = setup(defaults);
    boolean cached = chosen == Setup.CACHED;
    long cache =
        requireNonNullElse(
            cacheBytes, cached ? defaults.cacheBytes() : Setup.smallCacheBytes(data.bytes()));
    long smallBuffer =
        Math.min(defaults.writeBufferBytes(), Setup.smallWriteBufferBytes(data.bytes()));
    long writeBuffer =
        requireNonNullElse(writeBufferBytes, cached ? defaults.writeBufferBytes() : smallBuffer);
    require(memoryBytes > 0 || cache >= 1 << 20, "--cache-size must be at least 1MiB");
    requireBetween("--write-buffer-size", writeBuffer, 64 << 10, 4L << 30);
    if (compactionReadBytes != null) {
      requireBetween("--compaction-read-size", compactionReadBytes, 4 << 10, 256 << 10);
    }
    var _ = Layout.parse(layout); // Fail now rather than in an engine's JVM.
    EngineSettings settings =
        new EngineSettings(
            cache,
            writeBuffer,
            requireNonNullElse(
                readMode, chosen == Setup.IO_DIRECT ? ReadMode.DIRECT : ReadMode.BUFFERED),
            requireNonNullElse(compression, defaults.compression()),
            sync ? Durability.POWER_LOSS : Durability.PROCESS_CRASH,
            layout,
            compactionReadBytes == null ? null : compactionReadBytes.intValue(),
            0,
            null,
            List.of(),
            Knobs.USUAL,
            Map.of());
    return memoryBytes == 0 ? settings : settings.withTotalMemory(memoryBytes);
  }

  double garbageThreshold() {
    require(
        garbageThreshold >= 0.01 && garbageThreshold <= 0.9,
        "--garbage-threshold must be from 0.01 to 0.9");
    return garbageThreshold;
  }

  double blobAgeCutoff() {
    require(blobAgeCutoff >= 0 && blobAgeCutoff <= 1, "--blob-age-cutoff must be from 0 to 1");
    return blobAgeCutoff;
  }
}

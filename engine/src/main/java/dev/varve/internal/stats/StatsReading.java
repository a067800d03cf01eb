package dev.varve.internal.stats;

import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.ReadMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures of a store at one moment. */
public record StatsReading(
    long userBytesWritten,
    long logBytesWritten,
    long logSyncs,
    long flushBytesWritten,
    long compactionBytesRead,
    long compactionBytesWritten,
    Duration compactionTime,
    Duration stallTime,
    long diskBytes,
    long cacheHits,
    long cacheMisses,
    long budgetBytes,
    long memoryBytes,
    long droppedTailBytes,
    long openHandles,
    long leakedHandles,
    String fileSystem,
    ReadMode readMode,
    List<LevelStats> levels)
    implements Stats {

  /** The figures of one level. */
  public record Level(String keyspace, int level, int runs, int tables, long bytes, long entries)
      implements LevelStats {}

  @Override
  public String toString() {
    List<String> lines = new ArrayList<>();
    lines.add(format("files       %s, %s reads, %,d bytes", fileSystem, readMode, diskBytes));
    lines.add(format("memory      %,d of %,d bytes", memoryBytes, budgetBytes));
    lines.add(format("cache       %,d hits, %,d misses", cacheHits, cacheMisses));
    lines.add(
        format("writes      %,d bytes, stalled %,d ms", userBytesWritten, stallTime.toMillis()));
    lines.add(
        format(
            "log         %,d bytes, %,d syncs, %,d torn bytes dropped",
            logBytesWritten, logSyncs, droppedTailBytes));
    lines.add(format("flush       %,d bytes", flushBytesWritten));
    lines.add(
        format(
            "compaction  %,d bytes read, %,d written, %,d ms",
            compactionBytesRead, compactionBytesWritten, compactionTime.toMillis()));
    lines.add(format("handles     %,d open, %,d leaked", openHandles, leakedHandles));
    for (LevelStats level : levels) {
      lines.add(
          format(
              "%s L%d: %,d runs, %,d tables, %,d entries, %,d bytes",
              level.keyspace(),
              level.level(),
              level.runs(),
              level.tables(),
              level.entries(),
              level.bytes()));
    }
    return String.join("\n", lines);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private static String format(String format, Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }
}

package dev.varve.internal.stats;

import dev.varve.observe.Stats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Lays out {@link Stats} for a person to read. */
final class StatsText {
  private final List<String> lines = new ArrayList<>();

  private StatsText() {}

  static String of(Stats stats) {
    StatsText text = new StatsText();
    text.add(
        "files       %s, %s reads, %,d bytes, %,d tables open",
        stats.fileSystem(), stats.readMode(), stats.diskBytes(), stats.openTableFiles());
    text.add(
        "memory      %,d of %,d bytes: %,d in memtables, %,d in the cache",
        stats.memoryBytes(), stats.budgetBytes(), stats.memtableBytes(), stats.cacheBytes());
    text.add("cache       %,d hits, %,d misses", stats.cacheHits(), stats.cacheMisses());
    if (stats.concurrentReads() > 0 || stats.concurrentReadsRefused()) {
      text.add(
          "batches     %,d concurrent reads%s",
          stats.concurrentReads(), stats.concurrentReadsRefused() ? ", io_uring refused" : "");
    }
    text.add(
        "filters     %,d rejections, %,d false positives",
        stats.filterRejections(), stats.filterFalsePositives());
    text.add("cursors     %,d keys skipped", stats.skippedKeys());
    text.add(
        "writes      %,d bytes, %,d conflicts, %,d stalls for %,d ms",
        stats.userBytesWritten(), stats.conflicts(), stats.stalls(), stats.stallTime().toMillis());
    if (stats.turnWaits() > 0) {
      text.add(
          "turns       %,d of those stalls, for %,d ms",
          stats.turnWaits(), stats.turnWaitTime().toMillis());
    }
    text.add(
        "log         %,d bytes in %,d writes, %,d syncs, %,d torn bytes dropped",
        stats.logBytesWritten(), stats.logWrites(), stats.logSyncs(), stats.droppedTailBytes());
    text.add("gets        %s", stats.getLatency());
    text.add("seeks       %s", stats.seekLatency());
    text.add("commits     %s", stats.writeLatency());
    text.add("syncs       %s", stats.syncLatency());
    text.add("flush       %,d bytes", stats.flushBytesWritten());
    text.add(
        "compaction  %,d bytes read, %,d written, %,d ms, %,d bytes of debt",
        stats.compactionBytesRead(),
        stats.compactionBytesWritten(),
        stats.compactionTime().toMillis(),
        stats.compactionDebtBytes());
    if (stats.blobFileBytes() > 0) {
      text.add(
          "blobs       %,d bytes, %,d of them garbage",
          stats.blobFileBytes(), stats.blobGarbageBytes());
    }
    text.add(
        "amplified   writes %.2f, space %.2f",
        stats.writeAmplification(), stats.spaceAmplification());
    text.add("handles     %,d open, %,d leaked", stats.openHandles(), stats.leakedHandles());
    stats
        .timeStoppedAt()
        .ifPresent(time -> text.add("time        stands still at %s, for want of its clock", time));
    stats.failure().ifPresent(failure -> text.add("failing     %s", failure));
    stats.damage().forEach(damage -> text.add("damaged     %s", damage));
    stats.levels().forEach(level -> text.add("%s", level));
    stats
        .keyspaces()
        .forEach(
            keyspace -> keyspace.needsAttention().forEach(it -> text.add("attention   %s", it)));
    return String.join("\n", text.lines);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private void add(String format, Object... arguments) {
    lines.add(String.format(Locale.ROOT, format, arguments));
  }
}

package dev.varve.internal.stats;

import dev.varve.observe.DamagedRange;
import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.Latency;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.ReadMode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The figures of a store at one moment. */
public record StatsReading(Counters totals, Gauges gauges, List<KeyspaceStats> keyspaces)
    implements Stats {

  /** The figures that go up and down. */
  public record Gauges(
      long logBytes,
      double liveBytes,
      long blobFileBytes,
      long blobGarbageBytes,
      long compactionDebtBytes,
      long budgetBytes,
      long memoryBytes,
      long memtableBytes,
      long cacheBytes,
      long openFiles,
      long openHandles,
      Optional<Throwable> failure,
      List<DamagedRange> damage,
      Optional<Instant> timeStoppedAt,
      String fileSystem,
      ReadMode readMode,
      boolean concurrentReadsRefused,
      long keptChangeBytes,
      long changesKeptAfter) {}

  /** The figures of one level. */
  public record Level(String keyspace, int level, int runs, int tables, long bytes, long entries)
      implements LevelStats {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%s L%d: %,d runs, %,d tables, %,d entries, %,d bytes",
          keyspace,
          level,
          runs,
          tables,
          entries,
          bytes);
    }
  }

  /** The figures of one keyspace. */
  public record OfKeyspace(
      String name,
      long gets,
      long seeks,
      long writes,
      long userBytesWritten,
      long diskBytes,
      double spaceAmplification,
      long memtableBytes,
      long entries,
      long deletes,
      int runs,
      List<LevelStats> levels,
      List<String> needsAttention)
      implements KeyspaceStats {}

  @Override
  public List<LevelStats> levels() {
    return keyspaces.stream().flatMap(keyspace -> keyspace.levels().stream()).toList();
  }

  @Override
  public Latency getLatency() {
    return totals.getLatency;
  }

  @Override
  public Latency writeLatency() {
    return totals.writeLatency;
  }

  @Override
  public Latency seekLatency() {
    return totals.seekLatency;
  }

  @Override
  public Latency syncLatency() {
    return totals.syncLatency;
  }

  @Override
  public long keptChangeBytes() {
    return gauges.keptChangeBytes();
  }

  @Override
  public long changesKeptAfter() {
    return gauges.changesKeptAfter();
  }

  @Override
  public long userBytesWritten() {
    return totals.userBytes.sum();
  }

  @Override
  public long logBytesWritten() {
    return totals.logBytes.sum();
  }

  @Override
  public long logWrites() {
    return totals.logWrites.sum();
  }

  @Override
  public long logSyncs() {
    return totals.logSyncs.sum();
  }

  @Override
  public long flushBytesWritten() {
    return totals.flushBytes.sum();
  }

  @Override
  public long compactionBytesRead() {
    return totals.compactionBytesRead.sum();
  }

  @Override
  public long compactionBytesWritten() {
    return totals.compactionBytesWritten.sum();
  }

  @Override
  public long blobBytesWritten() {
    return totals.blobBytesWritten.sum();
  }

  @Override
  public long blobBytesCopied() {
    return totals.blobBytesCopied.sum();
  }

  @Override
  public Duration compactionTime() {
    return Duration.ofNanos(totals.compactionNanos.sum());
  }

  @Override
  public long stalls() {
    return totals.stalls.sum();
  }

  @Override
  public long turnWaits() {
    return totals.turnWaits.sum();
  }

  @Override
  public Duration turnWaitTime() {
    return Duration.ofNanos(totals.turnWaitNanos.sum());
  }

  @Override
  public Duration stallTime() {
    return Duration.ofNanos(totals.stallNanos.sum());
  }

  @Override
  public long cacheHits() {
    return totals.cacheHits.sum();
  }

  @Override
  public long cacheMisses() {
    return totals.cacheMisses.sum();
  }

  @Override
  public long concurrentReads() {
    return totals.concurrentReads.sum();
  }

  @Override
  public long filterRejections() {
    return totals.filterRejections.sum();
  }

  @Override
  public long filterFalsePositives() {
    return totals.filterFalsePositives.sum();
  }

  @Override
  public long skippedKeys() {
    return totals.skippedKeys.sum();
  }

  @Override
  public long conflicts() {
    return totals.conflicts.sum();
  }

  @Override
  public long droppedTailBytes() {
    return totals.droppedTailBytes.sum();
  }

  @Override
  public long leakedHandles() {
    return totals.leakedHandles.sum();
  }

  @Override
  public long blobFileBytes() {
    return gauges.blobFileBytes();
  }

  @Override
  public long blobGarbageBytes() {
    return gauges.blobGarbageBytes();
  }

  @Override
  public long compactionDebtBytes() {
    return gauges.compactionDebtBytes();
  }

  @Override
  public long budgetBytes() {
    return gauges.budgetBytes();
  }

  @Override
  public long memoryBytes() {
    return gauges.memoryBytes();
  }

  @Override
  public long memtableBytes() {
    return gauges.memtableBytes();
  }

  @Override
  public long cacheBytes() {
    return gauges.cacheBytes();
  }

  @Override
  public long openHandles() {
    return gauges.openHandles();
  }

  @Override
  public long openTableFiles() {
    return gauges.openFiles();
  }

  @Override
  public Optional<Throwable> failure() {
    return gauges.failure();
  }

  @Override
  public List<DamagedRange> damage() {
    return gauges.damage();
  }

  @Override
  public Optional<Instant> timeStoppedAt() {
    return gauges.timeStoppedAt();
  }

  @Override
  public String fileSystem() {
    return gauges.fileSystem();
  }

  @Override
  public ReadMode readMode() {
    return gauges.readMode();
  }

  @Override
  public boolean concurrentReadsRefused() {
    return gauges.concurrentReadsRefused();
  }

  @Override
  public long diskBytes() {
    return tableBytes() + blobFileBytes() + gauges.logBytes();
  }

  @Override
  public double writeAmplification() {
    return (double) (flushBytesWritten() + compactionBytesWritten())
        / Math.max(1, userBytesWritten());
  }

  @Override
  public double spaceAmplification() {
    return levels().isEmpty() ? 1 : (tableBytes() + blobFileBytes()) / gauges.liveBytes();
  }

  @Override
  public String toString() {
    return StatsText.of(this);
  }

  private long tableBytes() {
    return levels().stream().mapToLong(LevelStats::bytes).sum();
  }
}

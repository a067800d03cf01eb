package dev.varve.observe;

import dev.varve.options.ReadMode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A reading of a store's figures. Totals count from when it was opened. Immutable and thread-safe,
 * and no method throws, even after the store has closed. Only Varve implements this interface, and
 * it may gain methods.
 */
public interface Stats {
  /** The bytes of keys and values written. */
  long userBytesWritten();

  /** The bytes appended to the log. */
  long logBytesWritten();

  /** How often commits were written to the log. Concurrent ones share one write. */
  long logWrites();

  /** How often the log was synced. Concurrent durable writes share one sync. */
  long logSyncs();

  /** The bytes of tables and blob files written by flushes. */
  long flushBytesWritten();

  /** The bytes of tables that compactions merged. A table moved whole does not count. */
  long compactionBytesRead();

  /** The bytes of tables and blob files written by compactions. */
  long compactionBytesWritten();

  /** The bytes that flushes and compactions wrote to blob files. */
  long blobBytesWritten();

  /** The bytes that compactions read from blob files, to move their values into new ones. */
  long blobBytesCopied();

  /** The wall time spent compacting. */
  Duration compactionTime();

  /**
   * The table and blob bytes written per byte of keys and values. Compression can take it below 1.
   */
  double writeAmplification();

  /**
   * The bytes of all tables and blob files, over those that are live: each keyspace's deepest level
   * and the separated values that tables refer to, less an estimate of what deletes and shorter
   * values hide there. It is 1 while there are no tables.
   */
  double spaceAmplification();

  /** How many writes were paced or held back. */
  long stalls();

  /** The time that writes were held back, summed over threads. */
  Duration stallTime();

  /**
   * How many of the {@link #stalls} were waits for the turn of a transaction that kept conflicting.
   */
  long turnWaits();

  /** The part of {@link #stallTime} that those took. */
  Duration turnWaitTime();

  /** The bytes of live tables and blob files, and of log records not yet flushed. */
  long diskBytes();

  /** The size of the blob files, which hold separated values. */
  long blobFileBytes();

  /** The bytes of blob files that no table refers to any more. */
  long blobGarbageBytes();

  /**
   * How far compaction is behind, as the bytes of flushed tables that would make as much work.
   * Writes are paced once this passes an allowance.
   *
   * <p>The allowance is four flushes, and 15% of the levels that are full. Beyond it, writers are
   * held to within a tenth of the rate at which debt is paid off. If the debt still doubles, they
   * slow to half of that rate. They are also paced while more than 1.25 write buffers wait to be
   * flushed. With separated values the rate is less even, and garbage can pass its threshold until
   * the writers let up.
   */
  long compactionDebtBytes();

  /**
   * The data blocks, rows and chunks of long or separated values that were found in the cache,
   * among them the blocks that a long scan has read ahead.
   */
  long cacheHits();

  /** The data blocks and chunks of values that were read from files for gets and cursors. */
  long cacheMisses();

  /** The data blocks that batched gets asked the system for together with others. */
  long concurrentReads();

  /** The tables that a filter spared a get or a prefix scan. */
  long filterRejections();

  /** The data blocks that a get searched in vain. */
  long filterFalsePositives();

  /** The deleted and expired keys that cursors stepped over one by one. */
  long skippedKeys();

  /** The transactions that failed to commit because of a conflict. */
  long conflicts();

  /** The size of the budget. */
  long budgetBytes();

  /** The off-heap memory held by all stores that share the budget. */
  long memoryBytes();

  /** The memory held by this store's memtables. */
  long memtableBytes();

  /** The memory held by the budget's cache of blocks, rows, values, indexes and filters. */
  long cacheBytes();

  /** The table and blob files that all stores of the budget have open. */
  long openTableFiles();

  /**
   * Why writes are refused or background work is failing now, or else the first of {@link #damage};
   * empty if the store is healthy.
   */
  Optional<Throwable> failure();

  /**
   * The damage that reads, compactions and {@code verify} have met since the open, and that has not
   * been cleared.
   */
  List<DamagedRange> damage();

  /**
   * Where the store's time stands still, so that nothing further expires; empty if it runs. It
   * stops when a store whose own clock was far from the system's is opened without that clock.
   */
  Optional<Instant> timeStoppedAt();

  /** The bytes of torn log and manifest tails that the open dropped. */
  long droppedTailBytes();

  /**
   * The snapshots, cursors and transactions that are open. Each keeps the versions that it can see
   * on disk.
   */
  long openHandles();

  /** The handles that were garbage collected without having been closed. */
  long leakedHandles();

  /** The implementation of file access: {@code linux} or {@code portable}. */
  String fileSystem();

  /** The read mode in effect: the one asked for, or buffered after a fallback. */
  ReadMode readMode();

  /** Whether batched gets have found that they cannot use io_uring, and read blocks one by one. */
  boolean concurrentReadsRefused();

  /** The levels that hold data, by keyspace name and then from the top. */
  List<LevelStats> levels();

  /** The figures of each keyspace, by name. */
  List<KeyspaceStats> keyspaces();

  /** The time of {@code get} and {@code contains}. A {@code getAll} counts as one call. */
  Latency getLatency();

  /** The time of a write, a batch or a transaction's commit, with any wait and any sync. */
  Latency writeLatency();

  /** The time of a cursor's first move, and of its seeks. */
  Latency seekLatency();

  /** The time of each sync of the log. */
  Latency syncLatency();

  /**
   * The bytes of the files that are kept for the change feed. They are not in {@link #diskBytes}.
   */
  long keptChangeBytes();

  /** The least sequence number that {@code Store.changes} takes. */
  long changesKeptAfter();
}

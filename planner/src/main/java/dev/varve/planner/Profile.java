package dev.varve.planner;

import dev.varve.internal.policy.Sizes;
import dev.varve.internal.version.Totals;
import dev.varve.options.Tuning;

/**
 * A store to plan for: loaded in key order, then overwritten at uniformly random keys.
 *
 * @param compressedShare the size of data on disk over its raw size
 * @param memoryBytes the budget, for memtables and the cache
 * @param tuning of which the sizes count. Filters are taken to be spread over all levels
 * @param overwrites the number of overwrites as a multiple of the keys, or {@link #FOR_EVER}
 * @param flatOut whether writers outrun compaction, so that the levels stay overfull
 */
public record Profile(
    long keys,
    int keyBytes,
    int valueBytes,
    double compressedShare,
    long memoryBytes,
    Tuning tuning,
    double overwrites,
    boolean flatOut) {
  /** The steady state, in which the load no longer counts. */
  public static final double FOR_EVER = Double.POSITIVE_INFINITY;

  /** What a memtable spends on an entry beside its key and value: a header and a tree slot. */
  private static final int MEMTABLE_ENTRY_OVERHEAD_BYTES = 48;

  public double entryBytes() {
    return keyBytes + valueBytes;
  }

  public double dataBytes() {
    return keys * entryBytes();
  }

  /** The size at which the engine flushes. */
  public long writeBufferBytes() {
    return sizes().bufferBytes();
  }

  /** The size at which the engine ends a table, with so many bytes in tables. */
  long tableBytes(double storedBytes) {
    Totals stored = new Totals((long) storedBytes, 0, (long) keyBytes, 0, 0, 0, 1, 0, 0, 0, 0, 0);
    return sizes().tableBytes(tuning, stored);
  }

  double writesPerFlush() {
    return Math.max(1, writeBufferBytes() / (entryBytes() + MEMTABLE_ENTRY_OVERHEAD_BYTES));
  }

  /** What one memtable that fills and one that is being flushed leave of the budget. */
  double cacheBytes() {
    return memoryBytes - 2.0 * writeBufferBytes();
  }

  private Sizes sizes() {
    return Sizes.of(memoryBytes, 1, tuning);
  }
}

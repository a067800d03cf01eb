package dev.varve.internal.table;

import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.BlockCache;
import dev.varve.io.Memory;

/**
 * Probes the filters of several runs for one key, so that their waits for memory overlap. It reads
 * no file, since the search may end before it needs the later runs. Reusable.
 */
final class FilterProbes {
  /** About as many loads as a core can have in flight. */
  private static final int MAX_RUNS = 16;

  private static final long NO_LINE = 0;

  private final BlockCache cache;
  private final int[] tables = new int[MAX_RUNS];
  private final int[] partitions = new int[MAX_RUNS];
  private final int[] bitCounts = new int[MAX_RUNS];
  private final long[] filters = new long[MAX_RUNS];
  private final long[] lines = new long[MAX_RUNS];
  private int count;

  FilterProbes(BlockCache cache) {
    this.cache = cache;
  }

  /** Finds the key's line in each filter that is cached. */
  void locate(TableRun[] runs, Key key, long hash) {
    count = Math.min(MAX_RUNS, runs.length);
    for (int run = 0; run < count; run++) {
      int table = runs[run].find(key);
      TableIndex index = table < 0 ? null : runs[run].table(table).loadedIndex();
      lines[run] = NO_LINE;
      if (index != null) {
        int partition = index.partitionOf(key);
        long filter = index.cachedFilter(partition);
        if (filter != BlockCache.NONE) {
          tables[run] = table;
          partitions[run] = partition;
          bitCounts[run] = index.summary().filterProbes();
          filters[run] = filter;
          lines[run] = index.lineOf(partition, filter, hash);
        }
      }
    }
  }

  /** Starts to load those lines. The caller must use the result, or the JIT drops the loads. */
  long touch() {
    long sum = 0;
    for (int run = 0; run < count; run++) {
      sum += lines[run] == NO_LINE ? 0 : Memory.getByte(lines[run]);
    }
    return sum;
  }

  void clear() {
    count = 0;
  }

  /** Whether the run's filter rules the key out. False if it was not located. */
  boolean rulesOut(int run, long hash) {
    return isLocated(run)
        && !BloomFilter.lineMayContain(lines[run], bitCounts[run], hash)
        && cache.holds(filters[run]);
  }

  /**
   * Ask only if {@link #rulesOut} is false. If true, {@link #table} and {@link #partition} hold.
   */
  boolean hasPassed(int run) {
    return isLocated(run) && cache.holds(filters[run]);
  }

  int table(int run) {
    return tables[run];
  }

  int partition(int run) {
    return partitions[run];
  }

  private boolean isLocated(int run) {
    return run < count && lines[run] != NO_LINE;
  }
}

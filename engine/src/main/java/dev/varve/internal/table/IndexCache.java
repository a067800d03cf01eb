package dev.varve.internal.table;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/**
 * Bounds the heap that the summaries of a budget's tables take. One that has not been used of late
 * is dropped, and its table reads it again when next needed.
 */
public final class IndexCache {
  /** Enough for about a terabyte of tables that are all in use at once. */
  private static final long MAX_BYTES = 128 << 20;

  private static final int HEAP_DIVISOR = 8;

  private final long limitBytes;

  /** The size of each, in the order of a clock's hand. */
  @GuardedBy("this")
  private final SequencedMap<Table, Long> loaded = new LinkedHashMap<>();

  @GuardedBy("this")
  private long bytes;

  public IndexCache(long heapBytes) {
    limitBytes = Math.min(MAX_BYTES, heapBytes / HEAP_DIVISOR);
  }

  synchronized void loaded(Table table, long heapBytes) {
    unloaded(table);
    // Readers may use them again as fast as the hand goes round, so the second round spares none.
    for (int spared = loaded.size();
        bytes + heapBytes > limitBytes && !loaded.isEmpty();
        spared--) {
      Map.Entry<Table, Long> oldest = loaded.firstEntry();
      if (oldest.getKey().takeUse() && spared > 0) {
        loaded.putLast(oldest.getKey(), oldest.getValue());
      } else {
        oldest.getKey().dropIndex();
        unloaded(oldest.getKey());
      }
    }
    loaded.put(table, heapBytes);
    bytes += heapBytes;
  }

  synchronized void unloaded(Table table) {
    Long heapBytes = loaded.remove(table);
    bytes -= heapBytes == null ? 0 : heapBytes;
  }
}

package dev.varve.internal.table;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/**
 * Bounds the heap that the summaries of a budget's tables take. It drops those that have not been
 * used recently, by the CLOCK rule, and a table reads its summary again when it needs it.
 */
public final class IndexCache {
  /** Enough for about a terabyte of tables that are all in use at once. */
  private static final long MAX_BYTES = 128 << 20;

  private static final int HEAP_DIVISOR = 8;

  private final long limitBytes;

  /** The heap size of each summary, in the order in which the CLOCK hand visits them. */
  @GuardedBy("this")
  private final SequencedMap<Table, Long> loaded = new LinkedHashMap<>();

  @GuardedBy("this")
  private long bytes;

  public IndexCache(long heapBytes) {
    limitBytes = Math.min(MAX_BYTES, heapBytes / HEAP_DIVISOR);
  }

  synchronized void loaded(Table table, long heapBytes) {
    unloaded(table);
    // Readers may mark summaries as used faster than this loop clears the marks, so a second pass
    // spares none.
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

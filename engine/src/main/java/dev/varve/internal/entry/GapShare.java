package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.List;

/**
 * Bounds the heap that the gaps of a store's keyspaces take together, or those of one {@code
 * Workspace}. It is used under the lock of their changes.
 */
public final class GapShare {
  private static final long MAX_BYTES = 64 << 20;
  private static final int HEAP_DIVISOR = 16;

  /** A keyspace with so few is not counted, which keeps the list short. */
  private static final long UNCOUNTED_BYTES = 32 << 10;

  private final long limitBytes;

  /** It may have some of dropped keyspaces, which shrink like any other. */
  private final List<Gaps> counted = new ArrayList<>();

  public GapShare(long heapBytes) {
    limitBytes = Math.min(MAX_BYTES, heapBytes / HEAP_DIVISOR);
  }

  /** Has the keyspace that takes most forget gaps, until all fit. */
  void fit(Gaps grown) {
    if (grown.heapBytes() <= UNCOUNTED_BYTES) {
      return;
    }
    counted.removeIf(gaps -> gaps.heapBytes() <= UNCOUNTED_BYTES);
    if (!counted.contains(grown)) {
      counted.add(grown);
    }
    while (true) {
      long bytes = 0;
      Gaps largest = grown;
      for (Gaps gaps : counted) {
        bytes += gaps.heapBytes();
        largest = gaps.heapBytes() > largest.heapBytes() ? gaps : largest;
      }
      if (bytes <= limitBytes) {
        return;
      }
      largest.forgetOne();
    }
  }
}

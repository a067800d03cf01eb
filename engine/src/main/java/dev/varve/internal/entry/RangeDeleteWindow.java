package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The range deletes of a job's sources over as many keys as a bounded amount of heap allows. Each
 * source offers its deletes in key order, and the window narrows whenever it has too many.
 */
public final class RangeDeleteWindow {
  /** About 4,000 deletes with short keys. */
  public static final long BYTES = 1 << 20;

  private final List<RangeDelete> deletes = new ArrayList<>();
  private KeyRange range;
  private long bytes;
  private long maxBytes = BYTES;

  /** A window that starts where a range does, and is at most as wide. */
  public RangeDeleteWindow(KeyRange widest) {
    range = widest;
  }

  public KeyRange range() {
    return range;
  }

  /** Takes a delete that ends after the window's start. Returns false if it lies beyond. */
  public boolean offer(RangeDelete delete) {
    if (!delete.range().start().isBefore(range.limit())) {
      return false;
    }
    deletes.add(delete);
    bytes += delete.heapBytes();
    if (bytes > maxBytes) {
      halve();
    }
    return true;
  }

  /** They may reach beyond the window. */
  public List<RangeDelete> deletes() {
    return deletes;
  }

  private void halve() {
    deletes.sort(Comparator.comparing(delete -> delete.range().start()));
    Key middle = deletes.get(deletes.size() / 2).range().start();
    if (range.start().isBefore(middle)) {
      range = new KeyRange(range.start(), middle);
      deletes.removeIf(delete -> !delete.range().start().isBefore(middle));
      bytes = deletes.stream().mapToLong(RangeDelete::heapBytes).sum();
    }
    // Deletes that all cover the first key, one for each snapshot, cannot be split, so allow more.
    maxBytes = Math.max(BYTES, bytes + bytes / 2);
  }
}

package dev.varve.internal.stats;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A total that a reader slot can add to without an atomic instruction, which would take a twentieth
 * of the get of a missing key.
 */
public final class Tally {
  /** As many as there are fixed reader slots. A cell is never given back. */
  private static final int MAX_CELLS = 256;

  /** The count stands between two cache lines of padding. */
  private static final int MIDDLE = 8;

  /** A way to add to the total. */
  public final class Share {
    private final @Nullable AtomicLongArray cell;

    private Share(@Nullable AtomicLongArray cell) {
      this.cell = cell;
    }

    public void increment() {
      if (cell == null) {
        rest.increment();
      } else {
        cell.setOpaque(MIDDLE, cell.getPlain(MIDDLE) + 1);
      }
    }
  }

  /** For any number of threads at once. */
  public final Share common = new Share(null);

  private final LongAdder rest = new LongAdder();
  private final List<AtomicLongArray> cells = new CopyOnWriteArrayList<>();

  /** For one thread at a time, and for a user that lasts about as long as the store. */
  public synchronized Share newShare() {
    if (cells.size() == MAX_CELLS) {
      return common;
    }
    cells.add(new AtomicLongArray(2 * MIDDLE + 1));
    return new Share(cells.getLast());
  }

  public long sum() {
    long sum = rest.sum();
    for (AtomicLongArray cell : cells) {
      sum += cell.get(MIDDLE);
    }
    return sum;
  }

  void add(long count) {
    rest.add(count);
  }
}

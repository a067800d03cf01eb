package dev.varve.internal.state;

import dev.varve.internal.scheduler.Waiting;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * Where each read in progress announces the oldest view it may be using. A slot has a cache line to
 * itself and belongs to a call, not to a thread, so virtual threads cost nothing between calls.
 */
public final class ReaderSlots {
  public static final int COUNT = 256;
  public static final long FREE = 0;

  private static final AtomicLongFieldUpdater<Slot> VIEW =
      AtomicLongFieldUpdater.newUpdater(Slot.class, "view");

  /** The place of one read. */
  @SuppressWarnings("UnusedVariable") // The padding keeps two slots out of one pair of cache lines.
  public static final class Slot {
    /** The view's number. A read that throws stores {@link #FREE} here, since a call could fail. */
    public volatile long view;

    public final int index;
    private long p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13;

    private Slot(int index) {
      this.index = index;
    }
  }

  private final Slot[] slots = new Slot[COUNT];

  ReaderSlots() {
    Arrays.setAll(slots, Slot::new);
  }

  Slot claim(long viewNumber) {
    // Threads have consecutive ids, so they mostly start at different slots and stay there.
    int index = (int) Thread.currentThread().threadId() & (COUNT - 1);
    for (int tried = 1; !VIEW.compareAndSet(slots[index], FREE, viewNumber); tried++) {
      index = (index + 1) & (COUNT - 1);
      if (tried % COUNT == 0) {
        Waiting.backOff(tried);
      }
    }
    return slots[index];
  }

  /** Spares the fence that a store to the field costs. */
  static void release(Slot slot) {
    VIEW.lazySet(slot, FREE);
  }

  /** The oldest view that may be in use; {@code Long.MAX_VALUE} if there is no reader. */
  long oldest() {
    long oldest = Long.MAX_VALUE;
    for (Slot slot : slots) {
      long announced = slot.view;
      oldest = announced == FREE ? oldest : Math.min(oldest, announced);
    }
    return oldest;
  }
}

package dev.varve.internal.state;

import dev.varve.internal.work.Waiting;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Where each read in progress announces the oldest view it may be using. A slot has a cache line to
 * itself and belongs to a call, not to a thread, so virtual threads cost nothing between calls.
 */
public final class ReaderSlots {
  public static final int COUNT = 256;

  private static final long FREE = 0;
  private static final int STRIDE = 16;

  private final AtomicLongArray slots = new AtomicLongArray((COUNT + 1) * STRIDE);

  int claim(long viewNumber) {
    // Threads have consecutive ids, so they mostly start at different slots and stay there.
    int slot = (int) Thread.currentThread().threadId() & (COUNT - 1);
    for (int tried = 1; !slots.compareAndSet(index(slot), FREE, viewNumber); tried++) {
      slot = (slot + 1) & (COUNT - 1);
      if (tried % COUNT == 0) {
        Waiting.backOff(tried);
      }
    }
    return slot;
  }

  /** Frees a slot and returns what it announced. */
  long release(int slot) {
    long announced = slots.getPlain(index(slot));
    slots.setRelease(index(slot), FREE);
    return announced;
  }

  /** The oldest view that may be in use; {@code Long.MAX_VALUE} if there is no reader. */
  long oldest() {
    long oldest = Long.MAX_VALUE;
    for (int slot = 0; slot < COUNT; slot++) {
      long announced = slots.get(index(slot));
      oldest = announced == FREE ? oldest : Math.min(oldest, announced);
    }
    return oldest;
  }

  private static int index(int slot) {
    return (slot + 1) * STRIDE;
  }
}

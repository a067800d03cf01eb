package dev.varve.internal.state;

import dev.varve.internal.state.Snapshots.Pin;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Some of a store's open read points, oldest first. Its monitor guards their links. */
final class PinList {
  private @Nullable Pin newest;

  /** Written under the monitor. */
  private volatile long size;

  @SuppressWarnings("UnusedVariable") // The padding keeps two lists out of one pair of cache lines.
  private long p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13;

  int size() {
    return (int) size;
  }

  /**
   * Links a pin after another, or else at the end. The caller holds the monitor. It makes no call,
   * so that no error can leave the list half changed.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  void add(Pin pin, @Nullable Pin after) {
    Pin previous = after != null ? after : newest;
    Pin next = previous != null ? previous.next : null;
    pin.previous = previous;
    pin.next = next;
    if (previous != null) {
      previous.next = pin;
    }
    if (next != null) {
      next.previous = pin;
    } else {
      newest = pin;
    }
    size++;
  }

  /** Unlinks a pin, and those that end with it. Returns whether it was open. It makes no call. */
  @SuppressWarnings({"NonAtomicVolatileUpdate", "ReferenceEquality"})
  synchronized boolean release(Pin pin) {
    if (pin.released) {
      return false;
    }
    Pin previous = pin.previous;
    Pin next = pin;
    do {
      Pin gone = next;
      next = gone.next;
      gone.released = true;
      gone.previous = null;
      gone.next = null;
      size--;
    } while (next != null && next.transaction == pin);
    if (previous != null) {
      previous.next = next;
    }
    if (next != null) {
      next.previous = previous;
    } else {
      newest = previous;
    }
    return true;
  }

  synchronized void forEach(Consumer<Pin> action) {
    for (Pin pin = newest; pin != null; pin = pin.previous) {
      action.accept(pin);
    }
  }
}

package dev.varve.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds virtual threads back for a while, and then wakes them all. A lock would wake them one at a
 * time, and each would first have to wait for a carrier.
 */
public final class Gate {
  /**
   * The thread that has closed the gate may get no carrier to open it, or meet an {@code Error} as
   * it wakes the others. So a closing holds nobody back for longer than this.
   */
  private static final long MAX_CLOSED_NANOS = 1_000_000_000;

  private static final AtomicLongFieldUpdater<Gate> MOVES =
      AtomicLongFieldUpdater.newUpdater(Gate.class, "moves");

  private record Waiter(Thread thread, long closing) {}

  private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();

  /** Counts closings and openings, so it is odd while the gate is closed. */
  private volatile long moves;

  private volatile long closedAtNanos;

  /** Waits until the gate opens. The thread then goes on, even if the gate has closed again. */
  public void pass() {
    long closing = moves;
    if (isClosed(closing) && nanosLeft() > 0) {
      waiters.add(new Waiter(Thread.currentThread(), closing));
      while (moves == closing && nanosLeft() > 0) {
        Waiting.park(nanosLeft());
      }
    }
  }

  /** Closes the gate for the time of an action. It does nothing if the gate is already closed. */
  public void closeFor(Runnable action) {
    long open = moves;
    if (!isClosed(open) && MOVES.compareAndSet(this, open, open + 1)) {
      try {
        closedAtNanos = System.nanoTime();
        action.run();
      } finally {
        moves = open + 2;
        wakeDue();
      }
    }
  }

  private long nanosLeft() {
    return MAX_CLOSED_NANOS - (System.nanoTime() - closedAtNanos);
  }

  /** Leaves those that wait for a later closing. */
  private void wakeDue() {
    for (var all = waiters.iterator(); all.hasNext(); ) {
      Waiter waiter = all.next();
      if (waiter.closing() != moves) {
        all.remove();
        LockSupport.unpark(waiter.thread());
      }
    }
  }

  private static boolean isClosed(long moves) {
    return (moves & 1) != 0;
  }
}

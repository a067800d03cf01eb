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
  /** An {@code Error} can keep the gate from waking its threads as it opens. */
  private static final long POLL_NANOS = 100_000_000;

  private static final AtomicLongFieldUpdater<Gate> MOVES =
      AtomicLongFieldUpdater.newUpdater(Gate.class, "moves");

  private record Waiter(Thread thread, long closing) {}

  private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
  private final Ticker ticker = new Ticker(POLL_NANOS, () -> !waiters.isEmpty(), this::wakeDue);

  /** Counts closings and openings, so it is odd while the gate is closed. */
  private volatile long moves;

  /** Waits until the gate opens. The thread then goes on, even if the gate has closed again. */
  public void pass() {
    long closing = moves;
    if (isClosed(closing)) {
      waiters.add(new Waiter(Thread.currentThread(), closing));
      while (moves == closing) {
        ticker.park();
      }
    }
  }

  /** Closes the gate for the time of an action. It does nothing if the gate is already closed. */
  public void closeFor(Runnable action) {
    long open = moves;
    if (!isClosed(open) && MOVES.compareAndSet(this, open, open + 1)) {
      try {
        action.run();
      } finally {
        moves = open + 2;
        wakeDue();
      }
    }
  }

  private void wakeDue() {
    for (var all = waiters.iterator(); all.hasNext(); ) {
      Waiter waiter = all.next();
      if (waiter.closing() != moves) {
        LockSupport.unpark(waiter.thread()); // First, so that an Error cannot lose the thread.
        all.remove();
      }
    }
  }

  private static boolean isClosed(long moves) {
    return (moves & 1) != 0;
  }
}

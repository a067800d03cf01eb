package dev.varve.internal.scheduler;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds virtual threads back for a while, and then wakes them all. A lock would wake them one at a
 * time, and each would first have to wait for a carrier.
 */
public final class Gate {
  /**
   * The thread that has closed the gate may meet an {@code Error} as it wakes the others, or get no
   * carrier: a waiter in a class initializer keeps its own. So a closing lapses once no thread has
   * arrived for this long.
   */
  private static final long QUIET_NANOS = 20_000_000;

  /** A crowd waits longer, or its timeouts would keep the carriers busy. */
  private static final long NANOS_PER_ARRIVAL = 1_000_000;

  private static final long MAX_CLOSED_NANOS = 1_000_000_000;

  private static final AtomicLongFieldUpdater<Gate> MOVES =
      AtomicLongFieldUpdater.newUpdater(Gate.class, "moves");

  private record Waiter(Thread thread, long closing) {}

  private final Clock clock;
  private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
  private final AtomicInteger arrivals = new AtomicInteger();

  /** Counts closings and openings, so it is odd while the gate is closed. */
  private volatile long moves;

  private volatile long closedAtNanos;
  private volatile long lastArrivalNanos;

  public Gate(Clock clock) {
    this.clock = clock;
  }

  /**
   * Waits until the gate opens, and returns whether it had to. The thread then goes on, even if the
   * gate has closed again.
   */
  public boolean pass() {
    long closing = moves;
    if (!isClosed(closing) || nanosLeft() <= 0) {
      return false;
    }
    arrivals.incrementAndGet();
    lastArrivalNanos = clock.nanoTime();
    waiters.add(new Waiter(Thread.currentThread(), closing));
    while (moves == closing && nanosLeft() > 0) {
      Waiting.park(nanosLeft());
    }
    return true;
  }

  /**
   * Closes the gate for the time of an action. It does nothing while another closing is in force,
   * but replaces one that has lapsed, whose thread may be far back in a carrier's queue.
   */
  public void closeFor(Runnable action) {
    long before = moves;
    long closing = before + (isClosed(before) ? 2 : 1);
    if ((!isClosed(before) || nanosLeft() <= 0) && MOVES.compareAndSet(this, before, closing)) {
      try {
        arrivals.set(0);
        closedAtNanos = clock.nanoTime();
        lastArrivalNanos = closedAtNanos;
        action.run();
      } finally {
        MOVES.compareAndSet(this, closing, closing + 1);
        wakeDue();
      }
    }
  }

  private long nanosLeft() {
    long now = clock.nanoTime();
    long quiet = QUIET_NANOS + arrivals.get() * NANOS_PER_ARRIVAL;
    return Math.min(quiet - (now - lastArrivalNanos), MAX_CLOSED_NANOS - (now - closedAtNanos));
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

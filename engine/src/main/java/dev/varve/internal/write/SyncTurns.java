package dev.varve.internal.write;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.scheduler.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;

/**
 * Lets one thread at a time sync the log, and has the other waiting threads share that sync.
 *
 * <p>The writers that one sync releases are mostly back within microseconds. If the next sync began
 * without them, the writers would split into two groups that each wait out the other's sync. So a
 * sync is delayed until as many writers wait as did at the end of the last one, but by no more than
 * half of a sync's time. A lone writer is never delayed.
 *
 * <p>Waking a dozen threads takes half as long as a fast device's sync. So writers that far
 * outnumber the cores wait for a short sync by yielding, a bounded number of times.
 */
final class SyncTurns {
  private static final int SYNC_NANOS_PER_LINGER_NANO = 2;

  /** An {@code Error} can keep a thread from waking others, so they also look for themselves. */
  private static final long POLL_NANOS = 250_000_000;

  /** This many yields cost as much processor time as four parks with their wake-ups. */
  private static final int MAX_YIELDS = 40;

  private static final long NANOS_PER_YIELD = 1000;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** What is done in a turn. */
  interface Turn<E extends Exception> {
    void use() throws E;
  }

  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    final long sequence;
    volatile boolean isGone;
    volatile boolean isWoken;

    Waiter(long sequence) {
      this.sequence = sequence;
    }
  }

  private final LongPredicate isDurable;
  private final Yielding yielding = new Yielding();

  /** Whether the last sync was short enough for its waiters to have spent it yielding. */
  private volatile boolean isWorthYielding;

  @GuardedBy("this")
  private final List<Waiter> waiters = new ArrayList<>();

  @GuardedBy("this")
  private boolean isTaken;

  @GuardedBy("this")
  private int expected;

  @GuardedBy("this")
  private long lingerEndNanos;

  SyncTurns(LongPredicate isDurable) {
    this.isDurable = isDurable;
  }

  /** Waits for the turn and uses it, unless a sequence number becomes durable first. */
  <E extends Exception> void run(long unlessDurable, Turn<E> turn) throws E {
    Waiter self = new Waiter(unlessDurable);
    boolean hasTurn = false;
    long startNanos = 0;
    try {
      synchronized (this) {
        waiters.add(self);
      }
      while (!hasTurn && !isDurable.test(unlessDurable)) {
        long nanos;
        synchronized (this) {
          startNanos = System.nanoTime();
          nanos =
              isTaken ? POLL_NANOS : waiters.size() < expected ? lingerEndNanos - startNanos : 0;
          if (nanos <= 0 && !isDurable.test(unlessDurable)) {
            hasTurn = true;
            isTaken = true;
          }
          // Only the first waiter sets a short timer, since each timer costs a microsecond or more.
          nanos =
              nanos > 0 && !waiters.isEmpty() && waiters.getFirst() != self ? POLL_NANOS : nanos;
        }
        if (nanos > 0) {
          await(self, nanos);
        }
      }
      if (hasTurn) {
        turn.use();
      }
    } finally {
      self.isGone = true;
      if (hasTurn) {
        synchronized (this) {
          isTaken = false;
        }
        handOver(startNanos);
      }
    }
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void await(Waiter self, long nanos) {
    long startNanos = System.nanoTime();
    long waited = 0;
    if (isWorthYielding && !self.thread.isVirtual() && yielding.isAllowed(startNanos)) {
      for (int i = 0; i < MAX_YIELDS && waited < nanos && !self.isWoken; i++) {
        long before = waited;
        Thread.yield();
        waited = System.nanoTime() - startNanos;
        if (waited - before > Yielding.MIN_SLOW_NANOS) {
          yielding.noteSlow(startNanos + before, waited - before);
          break;
        }
      }
    }
    if (!self.isWoken && waited < nanos) {
      Waiting.park(nanos - waited);
    }
    self.isWoken = false;
  }

  /** Wakes the waiters whose writes are durable now, and the first of the others. */
  private void handOver(long startNanos) {
    List<Waiter> woken = new ArrayList<>();
    synchronized (this) {
      long now = System.nanoTime();
      expected = waiters.size();
      long syncNanos = now - startNanos;
      lingerEndNanos = now + syncNanos / SYNC_NANOS_PER_LINGER_NANO;
      isWorthYielding =
          syncNanos < Yielding.MIN_SLOW_NANOS
              && expected * NANOS_PER_YIELD * MAX_YIELDS > CORES * syncNanos;
      waiters.removeIf(it -> it.isGone || (isDurable.test(it.sequence) && woken.add(it)));
      if (!waiters.isEmpty()) {
        woken.add(waiters.getFirst());
      }
    }
    for (Waiter waiter : woken) {
      waiter.isWoken = true;
      LockSupport.unpark(waiter.thread); // It costs no system call unless the thread sleeps.
    }
  }
}

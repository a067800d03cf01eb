package dev.varve.internal.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock with timed waits that no {@code Error} can leave held.
 *
 * <p>On a full stack any call can fail, an unlock too, and the JDK's locks may throw just after
 * they were taken. This one is released by a store to {@link #owner}, which cannot fail. Waking the
 * next thread can, so waiters also look for themselves now and then. Use {@code synchronized} where
 * nobody needs a timeout.
 */
@SuppressWarnings("ReferenceEquality")
public final class Mutex extends Padded {
  private static final long FIRST_WAITER_POLL_NANOS = 100_000_000;

  /**
   * The other waiters poll less often. There may be thousands, and only the first can miss its
   * turn.
   */
  private static final long POLL_NANOS = 1_000_000_000;

  private static final AtomicReferenceFieldUpdater<Mutex, @Nullable Thread> OWNER =
      AtomicReferenceFieldUpdater.newUpdater(Mutex.class, Thread.class, "owner");

  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    volatile boolean needsWaking;
    volatile boolean gone;
  }

  /**
   * The thread that holds the lock. Most callers use {@link #run}. A path that must not allocate
   * calls {@link #acquire} inside a {@code try}; its {@code finally} clears this field if the
   * thread is the owner, and then calls {@link #wakeNext}.
   */
  public volatile @Nullable Thread owner;

  private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
  private final boolean isFair;

  /** Polls for the virtual threads that have no timeout. */
  private final Ticker ticker =
      new Ticker(FIRST_WAITER_POLL_NANOS, () -> hasQueuedThreads() || isLocked(), this::wakeToPoll);

  /** Unless it is fair, a newcomer may take the lock ahead of those that wait. */
  public Mutex(boolean isFair) {
    this.isFair = isFair;
  }

  /** Runs an action under the lock, which the caller may hold already. */
  public void run(Runnable action) {
    run(Patience.uninterruptible(Scheduler.FOREVER), action);
  }

  /** The same, unless patience runs out first. Returns whether the action ran. */
  public boolean run(Patience patience, Runnable action) {
    Thread self = Thread.currentThread();
    if (owner == self) {
      action.run();
      return true;
    }
    try {
      if (!acquire(patience)) {
        return false;
      }
      action.run();
      return true;
    } finally {
      if (owner == self) {
        owner = null;
      }
      wakeNext();
    }
  }

  public <R> R call(Supplier<R> action) {
    List<R> result = new ArrayList<>(1);
    run(() -> result.add(action.get()));
    return result.getFirst();
  }

  public boolean tryAcquire() {
    return (!isFair || first() == null) && OWNER.compareAndSet(this, null, Thread.currentThread());
  }

  /** Returns false if the time runs out. The caller does not hold the lock. */
  public boolean acquire(Patience patience) {
    return acquire(patience, () -> false);
  }

  /**
   * Like {@link #acquire(Patience)}, but also returns false if {@code isNeedless} is true on
   * waking.
   */
  public boolean acquire(Patience patience, BooleanSupplier isNeedless) {
    if (tryAcquire()) {
      return true;
    }
    Waiter self = new Waiter();
    try {
      waiters.add(self);
      while (true) {
        self.needsWaking = true;
        boolean isFirst = first() == self;
        if (isFirst && OWNER.compareAndSet(this, null, self.thread)) {
          return true;
        }
        long left = patience.nanosLeft();
        if (left <= 0 || isNeedless.getAsBoolean()) {
          return false;
        }
        if (patience.isEndless() && self.thread.isVirtual()) {
          ticker.park();
        } else {
          Waiting.park(Math.min(left, isFirst ? FIRST_WAITER_POLL_NANOS : POLL_NANOS));
        }
      }
    } finally {
      self.gone = true;
    }
  }

  /** Parks the owner, which keeps the lock, until it is unparked or it is time to poll. */
  public void parkOwner() {
    if (Thread.currentThread().isVirtual()) {
      ticker.park();
    } else {
      Waiting.park(FIRST_WAITER_POLL_NANOS);
    }
  }

  /** Unlocks early. The caller must be inside a {@code try} whose {@code finally} also unlocks. */
  public void release() {
    owner = null;
    wakeNext();
  }

  public void wakeNext() {
    Waiter next = first();
    if (next != null && next.needsWaking) {
      next.needsWaking = false;
      LockSupport.unpark(next.thread);
    }
  }

  public boolean isLocked() {
    return owner != null;
  }

  public boolean hasQueuedThreads() {
    return first() != null;
  }

  private void wakeToPoll() {
    LockSupport.unpark(owner);
    Waiter first = first();
    if (first != null) {
      LockSupport.unpark(first.thread);
    }
  }

  private @Nullable Waiter first() {
    Waiter first = waiters.peek();
    while (first != null && first.gone) {
      waiters.remove(first);
      first = waiters.peek();
    }
    return first;
  }
}

package dev.varve.internal.pacing;

import dev.varve.internal.work.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * The half of a budget that memtables may hold. When it runs low, the store with the largest active
 * memtable is asked to flush, whichever store is writing.
 *
 * <p>A writer only ever waits for memory that a healthy flush will free. If there is none, as for a
 * batch larger than the whole share, it goes ahead, unless its own flushes are failing.
 */
public final class MemtableShare {
  private final Scheduler scheduler;
  private final long limitPages;
  private final List<Account> accounts = new ArrayList<>();

  /** In order of arrival, so that small writes cannot starve a large one. */
  private final ArrayDeque<Thread> waiters = new ArrayDeque<>();

  private long usedPages;

  public MemtableShare(Scheduler scheduler, int budgetPages) {
    this.scheduler = scheduler;
    this.limitPages = budgetPages / 2;
  }

  /** Adds a store, which says whether its flushes are failing. */
  public synchronized Account open(BooleanSupplier isStuck) {
    Account account = new Account(isStuck);
    accounts.add(account);
    return account;
  }

  private synchronized boolean tryReserve(Account account, long pages) {
    if (!waiters.isEmpty() && !waiters.getFirst().equals(Thread.currentThread())) {
      return false;
    }
    long comingFree = 0;
    long freeable = 0;
    Account largest = null;
    for (int i = 0; i < accounts.size(); i++) {
      Account other = accounts.get(i);
      if (!other.isStuck.getAsBoolean()) {
        freeable += other.heldPages;
        comingFree += other.heldPages - other.activePages;
        largest = largest == null || other.activePages > largest.activePages ? other : largest;
      }
    }
    // Flushing starts early, so that it is usually done before anybody has to wait.
    boolean low = usedPages - comingFree + pages > limitPages * 3 / 4;
    if (low && largest != null && largest.activePages > 0) {
      largest.requestFlush();
    }
    if (usedPages + pages > limitPages && (freeable > 0 || account.isStuck.getAsBoolean())) {
      return false;
    }
    usedPages += pages;
    account.heldPages += pages;
    return true;
  }

  /** One store's part. */
  public final class Account implements AutoCloseable {
    private final BooleanSupplier isStuck;
    private final AtomicBoolean flushWanted = new AtomicBoolean();
    private long heldPages;
    private long activePages;

    private Account(BooleanSupplier isStuck) {
      this.isStuck = isStuck;
    }

    public long limitPages() {
      return limitPages;
    }

    public boolean tryReserve(long pages) {
      return MemtableShare.this.tryReserve(this, pages);
    }

    /** Waits in line. Returns false if the time runs out; {@code check} may throw to give up. */
    public boolean reserve(long pages, Runnable check, long timeoutNanos) {
      synchronized (MemtableShare.this) {
        waiters.add(Thread.currentThread());
      }
      try {
        return scheduler.await(
            () -> {
              check.run();
              return tryReserve(pages);
            },
            timeoutNanos);
      } finally {
        synchronized (MemtableShare.this) {
          waiters.remove(Thread.currentThread());
          wakeWaiters();
        }
      }
    }

    /** Replaces a reservation by the pages that the active memtable really took. */
    public void settle(long reserved, long taken) {
      synchronized (MemtableShare.this) {
        activePages += taken;
        free(reserved - taken);
      }
    }

    /** Notes that the active memtable now waits for its flush. */
    public void freeze() {
      synchronized (MemtableShare.this) {
        activePages = 0;
        flushWanted.set(false);
      }
    }

    public void free(long pages) {
      synchronized (MemtableShare.this) {
        usedPages -= pages;
        heldPages -= pages;
        wakeWaiters();
      }
    }

    public long heldPages() {
      synchronized (MemtableShare.this) {
        return heldPages;
      }
    }

    public void requestFlush() {
      if (!flushWanted.getAndSet(true)) {
        scheduler.signal();
      }
    }

    /** Whether the store should flush its active memtable although it is not full. */
    public boolean takeFlushRequest() {
      return flushWanted.getAndSet(false);
    }

    @Override
    public void close() {
      synchronized (MemtableShare.this) {
        accounts.remove(this);
      }
    }

    private void wakeWaiters() {
      if (!waiters.isEmpty()) {
        scheduler.signal();
      }
    }
  }
}

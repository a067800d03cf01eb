package dev.varve.internal.pacing;

import dev.varve.internal.work.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The half of a budget that memtables may hold. When it runs low, the store with the largest active
 * memtable is asked to flush, whichever store is writing.
 *
 * <p>A writer only ever waits for memory that a healthy flush will free. If there is none, as for a
 * batch larger than the whole share, it goes ahead, unless its own flushes are failing.
 *
 * <p>Stores report what they hold, not what has changed, so a report that is lost to an {@code
 * Error} is made good by the next.
 */
public final class MemtableShare {
  /** A writer's place in line. */
  public static final class Ticket {
    /** Set by the writer when it leaves, by a store since a call could fail. */
    public volatile boolean isDone;

    private boolean isInLine;

    /** Whether it has joined the line, so that others may be waiting behind it. */
    public boolean isInLine() {
      return isInLine;
    }
  }

  private final Scheduler scheduler;
  private final long limitPages;
  private final List<Account> accounts = new ArrayList<>();

  /** In order of arrival, so that small writes cannot starve a large one. One for each store. */
  private final List<Ticket> waiters = new ArrayList<>();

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

  private synchronized boolean hasRoom(Account account, long pages, @Nullable Ticket ticket) {
    while (!waiters.isEmpty() && waiters.getFirst().isDone) {
      waiters.removeFirst();
    }
    if (!waiters.isEmpty() && !waiters.getFirst().equals(ticket)) {
      return false;
    }
    long usedPages = 0;
    long comingFree = 0;
    long freeable = 0;
    Account largest = null;
    for (int i = 0; i < accounts.size(); i++) {
      Account other = accounts.get(i);
      usedPages += other.activePages + other.frozenPages;
      if (!other.isStuck.getAsBoolean()) {
        freeable += other.activePages + other.frozenPages;
        comingFree += other.frozenPages;
        largest = largest == null || other.activePages > largest.activePages ? other : largest;
      }
    }
    // Flushing starts early, so that it is usually done before anybody has to wait.
    boolean low = usedPages - comingFree + pages > limitPages * 3 / 4;
    if (low && largest != null && largest.activePages > 0) {
      largest.requestFlush();
    }
    return usedPages + pages <= limitPages || (freeable == 0 && !account.isStuck.getAsBoolean());
  }

  /** One store's part. */
  public final class Account implements AutoCloseable {
    private final BooleanSupplier isStuck;
    private final AtomicBoolean flushWanted = new AtomicBoolean();
    private long activePages;
    private long frozenPages;

    private Account(BooleanSupplier isStuck) {
      this.isStuck = isStuck;
    }

    public long limitPages() {
      return limitPages;
    }

    /** Joins the line. Only the first in it is given room. */
    public void enqueue(Ticket ticket) {
      synchronized (MemtableShare.this) {
        waiters.add(ticket);
        ticket.isInLine = true;
      }
    }

    public boolean hasRoom(long pages, Ticket ticket) {
      return MemtableShare.this.hasRoom(this, pages, ticket);
    }

    /** Counts more pages towards the active memtable if there is room, until {@link #setActive}. */
    public boolean tryReserve(long pages, @Nullable Ticket ticket) {
      synchronized (MemtableShare.this) {
        boolean fits = MemtableShare.this.hasRoom(this, pages, ticket);
        activePages += fits ? pages : 0;
        return fits;
      }
    }

    /** Says what the active memtable holds. The caller has the store's write lock. */
    public void setActive(long pages) {
      synchronized (MemtableShare.this) {
        activePages = pages;
        wakeWaiters();
      }
    }

    /** Says what all other memtables hold. */
    public void setFrozen(long pages) {
      synchronized (MemtableShare.this) {
        frozenPages = pages;
        wakeWaiters();
      }
    }

    /** As {@link #setFrozen}, when the active memtable has just become one of them. */
    public void freeze(long pages) {
      synchronized (MemtableShare.this) {
        activePages = 0;
        frozenPages = pages;
        flushWanted.set(false);
      }
    }

    public long heldPages() {
      synchronized (MemtableShare.this) {
        return activePages + frozenPages;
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
        wakeWaiters();
      }
    }

    private void wakeWaiters() {
      if (!waiters.isEmpty()) {
        scheduler.signal();
      }
    }
  }
}

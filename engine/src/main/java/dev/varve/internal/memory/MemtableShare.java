package dev.varve.internal.memory;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.scheduler.StoreScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The half of a budget that memtables may hold. When it runs low, the store with the largest active
 * memtable is asked to flush, whichever store is writing.
 *
 * <p>A store is <em>stuck</em> while it cannot give its memory back, because its flush fails or
 * hangs or a read holds on to its memtables. Its own writers wait, but the other stores may borrow
 * the same amount from the cache, up to a quarter of the budget. Beyond that, a writer waits only
 * for memory that a healthy flush will free. If there is none, as for a batch larger than the whole
 * share, it goes ahead.
 *
 * <p>Stores report their totals and not their changes, so the next report corrects one that an
 * {@code Error} has lost.
 */
public final class MemtableShare {
  /** A writer's place in line. */
  public static final class Ticket {
    /** Set by the writer when it leaves, by a store since a call could fail. */
    public volatile boolean isDone;

    private @Nullable Account account;
  }

  private final long limitBytes;

  @GuardedBy("this")
  private final List<Account> accounts = new ArrayList<>();

  /** In order of arrival, so that small writes cannot starve a large one. One for each store. */
  @GuardedBy("this")
  private final List<Ticket> waiters = new ArrayList<>();

  public MemtableShare(long budgetBytes) {
    this.limitBytes = budgetBytes / 2;
  }

  /**
   * Adds a store. A read-only store can never flush, so its memtable is charged to the cache
   * instead.
   */
  public synchronized Account open(StoreScheduler scheduler, boolean isReadOnly) {
    Account account = new Account(scheduler);
    if (!isReadOnly) {
      accounts.add(account);
    }
    return account;
  }

  /**
   * It costs a step for each store. A memtable asks 16 times for its first page, then once for
   * each.
   */
  @GuardedBy("this")
  private boolean hasRoom(Account account, long bytes, @Nullable Ticket ticket) {
    Ticket first = firstInLine();
    if (first != null && !first.equals(ticket)) {
      return false;
    }
    long used = 0;
    long stuck = 0;
    long comingFree = 0;
    Account largest = null;
    for (int i = 0; i < accounts.size(); i++) {
      Account other = accounts.get(i);
      used += other.activeBytes + other.frozenBytes;
      if (other.isStuck.getAsBoolean()) {
        stuck += other.activeBytes + other.frozenBytes;
      } else {
        comingFree += other.frozenBytes;
        largest = largest == null || other.activeBytes > largest.activeBytes ? other : largest;
      }
    }
    long allowed = limitBytes + Math.min(stuck, limitBytes / 2);
    // Flushing starts early, so that it is usually done before anybody has to wait.
    boolean isLow = used - comingFree + bytes > allowed - limitBytes / 4;
    if (isLow && largest != null && largest.activeBytes > 0) {
      largest.requestFlush();
    }
    return account.isStuck.getAsBoolean()
        ? used + bytes <= limitBytes
        : used + bytes <= allowed || used == stuck;
  }

  /** The writers of a stuck store do not keep others waiting. */
  @GuardedBy("this")
  private @Nullable Ticket firstInLine() {
    for (int i = 0; i < waiters.size(); i++) {
      Ticket ticket = waiters.get(i);
      if (ticket.isDone) {
        waiters.remove(i--);
      } else if (!requireNonNull(ticket.account).isStuck.getAsBoolean()) {
        return ticket;
      }
    }
    return null;
  }

  /** One store's part. */
  public final class Account implements AutoCloseable {
    private final StoreScheduler scheduler;
    private final AtomicBoolean flushWanted = new AtomicBoolean();
    private volatile BooleanSupplier isStuck = () -> false;

    // Written under the monitor of the share.
    private volatile long activeBytes;
    private volatile long frozenBytes;

    private Account(StoreScheduler scheduler) {
      this.scheduler = scheduler;
    }

    /** The test is called under the share's lock, and must take no other. */
    public void watch(BooleanSupplier isStoreStuck) {
      isStuck = isStoreStuck;
    }

    public long limitBytes() {
      return limitBytes;
    }

    /** Joins the line. Only the first in it is given room. */
    public void enqueue(Ticket ticket) {
      synchronized (MemtableShare.this) {
        ticket.account = this;
        waiters.add(ticket);
      }
    }

    public boolean hasRoom(long bytes, Ticket ticket) {
      synchronized (MemtableShare.this) {
        return MemtableShare.this.hasRoom(this, bytes, ticket);
      }
    }

    /** Counts more bytes towards the active memtable if there is room, until {@link #setActive}. */
    public boolean tryReserve(long bytes, @Nullable Ticket ticket) {
      synchronized (MemtableShare.this) {
        boolean fits = MemtableShare.this.hasRoom(this, bytes, ticket);
        long reserved = activeBytes + (fits ? bytes : 0);
        activeBytes = reserved;
        return fits;
      }
    }

    /** Says what the active memtable holds. The caller has the store's write lock. */
    public void setActive(long bytes) {
      synchronized (MemtableShare.this) {
        activeBytes = bytes;
      }
      wakeFirstInLine();
    }

    /** Says what all other memtables hold. */
    public void setFrozen(long bytes) {
      synchronized (MemtableShare.this) {
        frozenBytes = bytes;
      }
      wakeFirstInLine();
    }

    /** As {@link #setFrozen}, when the active memtable has just become one of them. */
    public void freeze(long bytes) {
      synchronized (MemtableShare.this) {
        activeBytes = 0;
        frozenBytes = bytes;
        flushWanted.set(false);
      }
    }

    public long heldBytes() {
      synchronized (MemtableShare.this) {
        return activeBytes + frozenBytes;
      }
    }

    public void requestFlush() {
      if (!flushWanted.getAndSet(true)) {
        scheduler.signal();
      }
    }

    /** Whether the store should flush its active memtable although it is not full. */
    public boolean isFlushWanted() {
      return flushWanted.get();
    }

    /** As {@link #isFlushWanted}, and withdraws the request. */
    public boolean takeFlushRequest() {
      return flushWanted.getAndSet(false);
    }

    public void wakeFirstInLine() {
      Ticket first;
      synchronized (MemtableShare.this) {
        first = firstInLine();
      }
      if (first != null) {
        requireNonNull(first.account).scheduler.signal();
      }
    }

    @Override
    public void close() {
      synchronized (MemtableShare.this) {
        accounts.remove(this);
      }
      wakeFirstInLine();
    }
  }
}

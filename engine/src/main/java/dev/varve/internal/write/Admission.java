package dev.varve.internal.write;

import dev.varve.error.StoreException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Mutex;
import dev.varve.internal.work.Patience;
import dev.varve.internal.work.Scheduler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Paces writes, and holds them back while background work is too far behind or memory is short. */
final class Admission {
  private static final int MAX_MEMTABLES = 4;

  private final StoreState state;
  private final WriteHead head;
  private final long timeoutNanos;

  /** Only the first in line watches for room, or each signal would wake thousands of writers. */
  private final Mutex line = new Mutex(true);

  /** The pages that the last write asked for. Guarded by the write lock. */
  private long pagesWanted;

  Admission(StoreState state, WriteHead head) {
    this.state = state;
    this.head = head;
    timeoutNanos =
        state.options().writeTimeout().map(TimeUnit.NANOSECONDS::convert).orElse(Scheduler.FOREVER);
  }

  /**
   * Returns, holding the write lock, once the active memtable can take a batch. The caller lets go
   * of the lock, also if this throws, and first calls {@link #settle}.
   */
  void admit(long userBytes, int writes) {
    Mutex lock = state.writeLock();
    Patience patience = null;
    if (state.pacer().pauseNanos() > 0) {
      patience = patience();
      pause(patience);
    }
    if (!lock.tryAcquire()) {
      patience = patience == null ? patience() : patience;
      require(lock.acquire(patience));
    }
    if (!tryAdmit(userBytes, writes, null)) {
      stall(userBytes, writes, patience == null ? patience() : patience);
    }
  }

  /** Replaces the write's reservation by the pages that the memtable really took. */
  void settle(Memtable active, int pagesBefore) {
    if (pagesWanted != 0 || active.pages() != pagesBefore) {
      state.memory().setActive(active.pages());
    }
  }

  private boolean tryAdmit(long userBytes, int writes, MemtableShare.@Nullable Ticket ticket) {
    checkWritable();
    ReadView view = state.views().current();
    if (view.active().isFull() && view.memtableCount() < MAX_MEMTABLES) {
      head.rotate();
      view = state.views().current();
    }
    pagesWanted = view.active().pagesNeeded(userBytes, writes);
    checkSize(userBytes, pagesWanted);
    return !view.active().isFull()
        && !view.tables().hasFullTopLevel()
        && !head.isPaused()
        && (pagesWanted == 0 || state.memory().tryReserve(pagesWanted, ticket));
  }

  void checkWritable() {
    state.lifecycle().checkOpen();
    state.health().checkWritable();
  }

  /** Tells the pacer of bytes that the active memtable has taken. The caller has the write lock. */
  void charge(ReadView view, long bytes) {
    if (state.pacer().count(bytes)) {
      long frozenBytes = 0;
      for (int age = 1; age < view.memtableCount(); age++) {
        frozenBytes += view.memtable(age).usedBytes();
      }
      state
          .pacer()
          .adjust(view.catalog().flushed().lastSequence(), view.active().usedBytes(), frozenBytes);
    }
  }

  private void pause(Patience patience) {
    long pausedAt = state.clock().nanoTime();
    try {
      require(line.run(patience, () -> sitOutPause(patience)));
    } finally {
      state.events().paused(countStall(pausedAt));
    }
  }

  private void sitOutPause(Patience patience) {
    for (long left = state.pacer().pauseNanos(); left > 0; left = state.pacer().pauseNanos()) {
      long allowed = patience.nanosLeft();
      require(allowed > 0);
      state.scheduler().await(this::mayResume, Math.min(left, allowed));
    }
  }

  private boolean mayResume() {
    checkWritable();
    return state.pacer().pauseNanos() == 0;
  }

  private long countStall(long sinceNanos) {
    long nanos = state.clock().nanoTime() - sinceNanos;
    state.counters().stalls.increment();
    state.counters().stallNanos.add(nanos);
    return nanos;
  }

  /** Lets go of the write lock, since making room may need it, and returns holding it again. */
  private void stall(long userBytes, int writes, Patience patience) {
    long pages = pagesWanted;
    long stalledAt = state.clock().nanoTime();
    state.writeLock().release();
    try {
      require(line.run(patience, () -> awaitAdmission(userBytes, writes, pages, patience)));
    } finally {
      state.events().stalled(countStall(stalledAt));
    }
  }

  private void awaitAdmission(long userBytes, int writes, long firstPages, Patience patience) {
    Runnable checkFlushes = watch(state.health().flushes());
    Runnable checkCompactions = watch(state.health().compactions());
    long pages = firstPages;
    while (true) {
      await(() -> hasCaughtUp(checkFlushes, checkCompactions), patience);
      MemtableShare.Ticket ticket = new MemtableShare.Ticket();
      try {
        if (pages > 0) {
          awaitRoom(pages, ticket, checkFlushes, patience);
        }
        require(state.writeLock().acquire(patience));
        if (tryAdmit(userBytes, writes, ticket)) {
          return;
        }
        pages = pagesWanted;
        state.writeLock().release();
      } finally {
        ticket.isDone = true;
        if (ticket.isInLine()) {
          state.scheduler().signal();
        }
      }
    }
  }

  private void awaitRoom(
      long pages, MemtableShare.Ticket ticket, Runnable checkFlushes, Patience patience) {
    state.memory().enqueue(ticket);
    await(
        () -> {
          checkFlushes.run();
          return state.memory().hasRoom(pages, ticket);
        },
        patience);
  }

  private void await(BooleanSupplier condition, Patience patience) {
    BooleanSupplier unlessInterrupted =
        () -> {
          if (condition.getAsBoolean()) {
            return true;
          }
          patience.checkInterrupt();
          return false;
        };
    require(
        condition.getAsBoolean()
            || state.scheduler().await(unlessInterrupted, patience.nanosLeft()));
  }

  private boolean hasCaughtUp(Runnable checkFlushes, Runnable checkCompactions) {
    checkWritable();
    ReadView view = state.views().current();
    if (view.memtableCount() >= MAX_MEMTABLES) {
      checkFlushes.run();
      return false;
    }
    if (view.tables().hasFullTopLevel()) {
      checkCompactions.run();
      return false;
    }
    return !head.isPaused();
  }

  /**
   * Waiting for a job that keeps failing would be a hang, so its failure becomes the write's. Only
   * a fresh attempt counts, since the cause of the last may have passed.
   */
  private Runnable watch(JobStatus job) {
    Runnable throwIfFailed = job.demand();
    if (job.failure() != null) {
      state.scheduler().signal();
    }
    return () -> {
      checkWritable();
      try {
        throwIfFailed.run();
      } catch (StoreException e) {
        throw Failures.notApplied(e);
      }
    };
  }

  private void checkSize(long userBytes, long pages) {
    if (pages > state.memory().limitPages() && userBytes > state.options().budget().bytes() / 4) {
      throw new IllegalArgumentException(
          "The write was not applied: "
              + userBytes
              + " bytes at once are too many for a budget of "
              + state.options().budget().bytes()
              + ". Up to a quarter of the budget is always accepted");
    }
  }

  private Patience patience() {
    return Patience.interruptible(state.clock(), timeoutNanos, "The write was not applied");
  }

  private void require(boolean inTime) {
    if (!inTime) {
      throw new WriteTimeoutException(Duration.ofNanos(timeoutNanos));
    }
  }
}

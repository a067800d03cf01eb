package dev.varve.internal.write;

import dev.varve.error.StoreException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Waiting;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Paces writes, and holds them back while background work is too far behind or memory is short. */
final class Admission {
  private static final int MAX_MEMTABLES = 4;
  private static final long AGAIN = -1;

  private final StoreState state;
  private final WriteHead head;
  private final long timeoutNanos;

  /** Only the first in line watches for room, or each signal would wake thousands of writers. */
  private final ReentrantLock line = new ReentrantLock(true);

  private final BooleanSupplier mayResume = this::mayResume;

  Admission(StoreState state, WriteHead head) {
    this.state = state;
    this.head = head;
    timeoutNanos =
        state.options().writeTimeout().map(TimeUnit.NANOSECONDS::convert).orElse(Scheduler.FOREVER);
  }

  /**
   * Returns, holding the write lock, once the active memtable can take a batch.
   *
   * @return the pages reserved, which the caller must settle
   */
  long admit(long userBytes, int writes) {
    long startNanos = timeoutNanos == Scheduler.FOREVER ? 0 : state.clock().nanoTime();
    if (state.pacer().pauseNanos() > 0) {
      pause(startNanos);
    }
    long pages;
    do {
      pages = tryAdmit(userBytes, writes, startNanos);
    } while (pages == AGAIN);
    return pages;
  }

  private long tryAdmit(long userBytes, int writes, long startNanos) {
    lock(state.writeLock(), startNanos);
    long pages;
    try {
      checkWritable();
      ReadView view = state.views().current();
      if (view.active().isFull() && view.memtableCount() < MAX_MEMTABLES) {
        head.rotate();
        view = state.views().current();
      }
      pages = view.active().pagesNeeded(userBytes, writes);
      checkSize(userBytes, pages);
      if (!view.active().isFull()
          && !view.tables().hasFullTopLevel()
          && !head.isPaused()
          && (pages == 0 || state.memory().tryReserve(pages))) {
        return pages;
      }
    } catch (RuntimeException | Error e) {
      state.writeLock().unlock();
      throw e;
    }
    // The lock is let go because making room may need it.
    state.writeLock().unlock();
    stall(pages, startNanos);
    if (pages == 0) {
      return AGAIN; // The room that this write counted on may have gone to others that waited.
    }
    try {
      lock(state.writeLock(), startNanos);
    } catch (RuntimeException | Error e) {
      state.memory().free(pages);
      throw e;
    }
    if (head.isPaused()) {
      state.writeLock().unlock();
      state.memory().free(pages);
      return AGAIN;
    }
    return pages;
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

  private void pause(long startNanos) {
    long pausedAt = state.clock().nanoTime();
    try {
      lock(line, startNanos);
      try {
        for (long left = state.pacer().pauseNanos(); left > 0; left = state.pacer().pauseNanos()) {
          if (timeLeft(startNanos) <= 0) {
            throw timedOut();
          }
          state.scheduler().await(mayResume, Math.min(left, timeLeft(startNanos)));
        }
      } finally {
        line.unlock();
      }
    } finally {
      state.events().paused(countStall(pausedAt));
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

  private void stall(long pages, long startNanos) {
    long stalledAt = state.clock().nanoTime();
    try {
      lock(line, startNanos);
      try {
        Runnable checkFlushes = watch(state.health().flushes());
        Runnable checkCompactions = watch(state.health().compactions());
        if (!state
                .scheduler()
                .await(() -> hasCaughtUp(checkFlushes, checkCompactions), timeLeft(startNanos))
            || (pages > 0 && !state.memory().reserve(pages, checkFlushes, timeLeft(startNanos)))) {
          throw timedOut();
        }
      } finally {
        line.unlock();
      }
    } finally {
      state.events().stalled(countStall(stalledAt));
    }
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

  private void lock(ReentrantLock lock, long startNanos) {
    if (!Waiting.tryLock(lock, timeLeft(startNanos))) {
      throw timedOut();
    }
  }

  private long timeLeft(long startNanos) {
    return timeoutNanos == Scheduler.FOREVER
        ? timeoutNanos
        : timeoutNanos - (state.clock().nanoTime() - startNanos);
  }

  private WriteTimeoutException timedOut() {
    return new WriteTimeoutException(Duration.ofNanos(timeoutNanos));
  }
}

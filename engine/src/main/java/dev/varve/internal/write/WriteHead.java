package dev.varve.internal.write;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.wal.WriteAheadLog;
import dev.varve.internal.work.Scheduler;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Owns the active log, and moves on from one log to the next. */
public final class WriteHead implements AutoCloseable {

  private final StoreState state;
  private final ReentrantLock lock;
  private final AtomicInteger pauses = new AtomicInteger();
  private volatile @Nullable WriteAheadLog log;
  private long nextLogNumber;

  /** A head with no log until {@link #restart}. No log has {@code nextLogNumber} or above. */
  public WriteHead(StoreState state, long nextLogNumber) {
    this.state = state;
    this.lock = state.writeLock();
    this.nextLogNumber = nextLogNumber;
  }

  public WriteAheadLog log() {
    return requireNonNull(log);
  }

  /** Freezes the active memtable for flushing, unless it is empty or the store is in an outage. */
  public void rotate() {
    lock.lock();
    try {
      Memtable active = state.views().current().active();
      if (!active.isEmpty() && !state.health().inOutage()) {
        Memtable next = state.newMemtable(new Edit.Flushed(active.lastSequence(), nextLogNumber++));
        log().startNext();
        state.views().rotate(next);
        state.scheduler().signal();
      }
    } catch (IOException | RuntimeException | Error e) {
      state.health().beginOutage(e);
    } finally {
      lock.unlock();
    }
  }

  /** Returns once all writes so far are in tables. */
  public void flush() {
    long sequence = state.views().current().sequence();
    Runnable throwIfFailed = state.health().flushes().demand();
    rotate();
    state.scheduler().signal();
    state
        .scheduler()
        .await(
            () -> {
              if (state.views().current().catalog().flushed().lastSequence() >= sequence
                  && !state.health().inOutage()) {
                return true;
              }
              state.lifecycle().checkOpen();
              throwIfFailed.run();
              return false;
            },
            Scheduler.FOREVER);
  }

  /** Runs an action between two writes, with all earlier ones in tables. Writers wait meanwhile. */
  public void withEmptyMemtables(Runnable action) {
    flush(); // Most of the work is done before anybody has to wait.
    pauses.incrementAndGet();
    try {
      betweenWrites(() -> {}); // A write that was admitted before the pause has now ended.
      flush();
      betweenWrites(() -> {
        state.health().checkWritable();
        action.run();
      });
    } finally {
      pauses.decrementAndGet();
      state.scheduler().signal();
    }
  }

  boolean isPaused() {
    return pauses.get() > 0;
  }

  /** Runs an action between two writes. */
  public void betweenWrites(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /** The memtables, once no write is in progress. During an outage or a close they stay so. */
  public List<Memtable> settledMemtables() {
    lock.lock();
    try {
      return state.views().current().memtables();
    } finally {
      lock.unlock();
    }
  }

  /** The memtables if the store is in an outage, which then only their restart can end. */
  public Optional<List<Memtable>> memtablesInOutage() {
    if (!state.health().inOutage()) {
      return Optional.empty();
    }
    lock.lock();
    try {
      return state.health().inOutage() ? Optional.of(settledMemtables()) : Optional.empty();
    } finally {
      lock.unlock();
    }
  }

  /** Installs the tables made from frozen memtables, and deletes their logs. */
  public void installFlush(Edit tables, Memtable newest) {
    Edit.Flushed before = state.views().current().catalog().flushed();
    Edit.Flushed after = new Edit.Flushed(newest.lastSequence(), newest.logNumber() + 1);
    state.installer().install(tables.and(after));
    log().release(after);
    discardLogs(before.firstLog(), after.firstLog());
  }

  /** Installs tables that hold every write so far, under a new log and manifest. */
  public void restart(Edit tables, long lastSequence) {
    lock.lock();
    try {
      Catalog catalog = state.views().current().catalog();
      Edit.Flushed start = new Edit.Flushed(lastSequence, nextLogNumber++);
      WriteAheadLog fresh = startChain(catalog, start, tables);
      try {
        state.installer().restart(tables.and(start), state.newMemtable(start));
      } catch (RuntimeException | Error e) {
        fresh.close();
        throw e;
      }
      WriteAheadLog old = log;
      log = fresh;
      if (old != null) {
        old.release(start);
        discardLogs(catalog.flushed().firstLog(), start.firstLog());
      }
      state.health().endOutage();
    } finally {
      lock.unlock();
    }
  }

  /** Waits until a log has synced a write. A failure starts an outage. */
  public void awaitDurable(WriteAheadLog holder, long sequence) {
    try {
      holder.awaitDurable(sequence);
    } catch (IOException | RuntimeException e) {
      reportFailure(holder, e);
      throw Failures.outcomeUnknown(e);
    }
  }

  /** Makes every write so far durable, and leaves proof of that in the log. */
  public void sync() {
    if (!state.options().hasLog()) {
      flush();
      return;
    }
    WriteAheadLog current = log();
    awaitDurable(current, current.appendedSequence());
    try {
      current.markSynced();
    } catch (IOException | RuntimeException e) {
      reportFailure(current, e); // The sync itself stands.
    }
  }

  @Override
  public void close() {
    WriteAheadLog current = log;
    if (current != null) {
      current.close();
    }
  }

  /** The failure of a log that has been replaced meanwhile is no reason for another outage. */
  private void reportFailure(WriteAheadLog failed, Exception cause) {
    if (failed.equals(log)) {
      state.health().beginOutage(cause);
    }
  }

  private WriteAheadLog startChain(Catalog catalog, Edit.Flushed start, Edit tables) {
    try {
      return new WriteAheadLog(
          state.directory(),
          state.pool(),
          state.counters(),
          state.clock(),
          catalog.identity().storeId(),
          start);
    } catch (IOException | RuntimeException e) {
      state.health().beginOutage(e); // A log number has been skipped.
      state.installer().abandon(tables);
      discardLogs(start.firstLog(), start.firstLog() + 1);
      throw Failures.of("Could not start a log", e);
    }
  }

  private void discardLogs(long from, long to) {
    for (long number = from; number < to; number++) {
      state.directory().discard(state.directory().file(StoreDirectory.Numbered.LOG, number));
    }
  }
}

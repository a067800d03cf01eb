package dev.varve.internal.write;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Owns the active log, and moves on from one log to the next. */
@SuppressWarnings("GuardedBy") // The checker knows only the JDK's locks.
public final class LogManager implements AutoCloseable {
  public final ChangeKeeper keeper;

  /**
   * Held during the drop of a keyspace, and by any work that must not see a drop after its flush.
   */
  public final Mutex drops = new Mutex(true);

  final FlushSpace flushSpace;

  private final TableContext files;
  private final Clock clock;
  private final Mutex lock;
  private final Views views;
  private final Installer installer;
  private final Health health;
  private final Lifecycle lifecycle;
  private final MemtableShare.Account memory;
  private final StoreScheduler scheduler;
  private final boolean hasLog;
  private volatile @Nullable WriteAheadLog log;

  /** Written under this. */
  private volatile int pauses;

  @GuardedBy("lock")
  private long nextLogNumber;

  @GuardedBy("lock")
  private Runnable keepDroppedLogs = () -> {};

  /** A new chain of logs until it takes over, and then the chain that it has replaced. */
  @GuardedBy("lock")
  private @Nullable WriteAheadLog spare;

  /** All logs before this one have been deleted. Only flushes and restarts, in turn, move it. */
  private volatile long oldestLog;

  /** It has no log until {@link #restart}. No log has {@code nextLogNumber} or above. */
  public LogManager(
      TableContext files,
      Clock clock,
      Mutex lock,
      Views views,
      Installer installer,
      Health health,
      Lifecycle lifecycle,
      MemtableShare.Account memory,
      StoreScheduler scheduler,
      boolean hasLog,
      long nextLogNumber) {
    this.hasLog = hasLog;
    this.files = files;
    this.clock = clock;
    this.lock = lock;
    this.views = views;
    this.installer = installer;
    this.health = health;
    this.lifecycle = lifecycle;
    this.memory = memory;
    this.scheduler = scheduler;
    this.keeper = new ChangeKeeper(files, views, installer);
    this.flushSpace = new FlushSpace(files.directory());

    this.nextLogNumber = nextLogNumber;
    oldestLog = nextLogNumber;
  }

  public WriteAheadLog log() {
    return requireNonNull(log);
  }

  /** Freezes the active memtable for flushing, unless it is empty or the store is in an outage. */
  public void rotate() {
    lock.run(() -> {
      Memtable active = views.current().active();
      memory.setActive(active.heldBytes()); // A failed write may have left its reservation.
      if (active.isEmpty() || health.inOutage()) {
        return;
      }
      try {
        Memtable next = active.next(new Edit.Flushed(active.lastSequence(), nextLogNumber++));
        log().startNext();
        views.rotate(next);
      } catch (Throwable e) {
        health.outage = health.outage == null ? e : health.outage;
        health.beginOutage(e);
      }
      scheduler.signal();
    });
  }

  /** Returns once all writes so far are in tables. */
  public void flush() {
    flush(Patience.uninterruptible(Scheduler.FOREVER));
  }

  /**
   * The same, unless an interrupt ends the caller's patience. The flush then goes on without it.
   */
  public void flush(Patience patience) {
    long sequence = views.current().sequence();
    JobStatus.Demand flushes = health.flushes().demand();
    lock.run(patience, this::rotate);
    scheduler.signal();
    scheduler.await(
        () -> {
          if (views.current().version().flushed().lastSequence() >= sequence
              && !health.inOutage()) {
            return true;
          }
          lifecycle.checkOpen();
          flushes.check();
          patience.checkInterrupt();
          return false;
        },
        Scheduler.FOREVER);
  }

  /** Runs an action between two writes, with all earlier ones in tables. Writers wait meanwhile. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  public void withEmptyMemtables(Runnable action) {
    flush(); // Most of the work is done before anybody has to wait.
    synchronized (this) {
      pauses++;
    }
    try {
      betweenWrites(() -> {}); // A write that was admitted before the pause has now ended.
      flush();
      betweenWrites(() -> {
        health.checkWritable();
        action.run();
      });
    } finally {
      synchronized (this) {
        pauses--;
      }
      scheduler.signal();
    }
  }

  boolean isPaused() {
    return pauses > 0;
  }

  /** Runs an action between two writes. */
  public void betweenWrites(Runnable action) {
    lock.run(action);
  }

  <R> R callBetweenWrites(Supplier<R> action) {
    return lock.call(action);
  }

  /** The memtables, once no write is in progress. During a close they stay so. */
  public List<Memtable> stillMemtables() {
    return lock.call(() -> views.current().memtables());
  }

  /**
   * The memtables if the store is in an outage. Only flushing them and restarting the log ends
   * that.
   */
  public Optional<List<Memtable>> memtablesInOutage() {
    if (!health.inOutage()) {
      return Optional.empty();
    }
    return lock.call(() -> health.inOutage() ? Optional.of(stillMemtables()) : Optional.empty());
  }

  /** Installs the tables made from frozen memtables, and deletes their logs. */
  public void installFlush(Edit tables, Memtable newest) {
    Edit.Flushed after = new Edit.Flushed(newest.lastSequence(), newest.logNumber() + 1);
    Edit kept = keepLogs(after, tables);
    installer.install(tables.and(after).and(kept));
    log().release(after);
    keeper.trim(kept);
    discardLogsBefore(after.firstLog());
    try {
      flushSpace.shrinkTo(views.current());
    } catch (IOException e) {
      Failures.warn("Could not give back unused space", e);
    }
  }

  /** Installs tables that hold every write so far, under a new log. */
  public void restart(Edit tables, long lastSequence) {
    lock.run(() -> {
      try {
        replaceLog(tables, lastSequence);
      } catch (Throwable e) {
        // A log number has been skipped, and the manifest may name a log that takes no writes.
        health.outage = health.outage == null ? e : health.outage;
        health.beginOutage(e);
        closeSpare();
        throw e;
      }
      try {
        installer.replenishReserve(); // Do this before writes resume and take the space.
      } finally {
        health.endOutage();
      }
    });
  }

  /** As {@link #restart}, but gives the tables up if a range delete has come since their flush. */
  public boolean restartUnlessWrittenAfter(Edit tables, long lastSequence) {
    return lock.call(() -> {
      boolean isLatest = views.current().sequence() == lastSequence;
      if (isLatest) {
        restart(tables, lastSequence);
      } else {
        installer.abandon(tables);
      }
      return isLatest;
    });
  }

  /**
   * Starts in an outage, for an open that found no space. The active memtable has all that the logs
   * hold, and those are durable.
   *
   * @param keepDropped runs once a restart has made leftovers of those logs, before they are
   *     deleted
   */
  public void startWithoutSpace(StoreException cause, Runnable keepDropped) {
    keepDroppedLogs = keepDropped;
    ReadView view = views.current();
    long firstLog = view.version().flushed().firstLog();
    oldestLog = firstLog == Version.NO_LOG ? oldestLog : firstLog;
    log =
        WriteAheadLog.ended(
            files.directory(), files.pool(), files.counters(), clock, view.sequence());
    health.beginOutage(cause);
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
    if (hasLog) {
      syncLog();
    } else if (!isAllDurable()) {
      flush();
    }
  }

  /** The same, but does nothing in a store without a log. */
  public void syncLog() {
    if (!hasLog) {
      return;
    }
    WriteAheadLog current = log();
    awaitDurable(current, current.appendedSequence());
    try {
      current.markSynced(views.current().sequence());
    } catch (IOException | RuntimeException e) {
      reportFailure(current, e); // The sync itself stands.
    }
  }

  /** Whether no write is in progress, and the log needs no sync. */
  public boolean isAtRest() {
    return !lock.isLocked() && (!hasLog || log().isSyncedAndMarked());
  }

  /** The last write that is both visible and durable. */
  public long durableSequence() {
    long published = views.current().sequence();
    return Math.min(published, log().durableSequence());
  }

  public boolean isAllDurable() {
    return log().isDurable(views.current().sequence());
  }

  /** See {@link FlushSpace}. Returns whether any space was held. */
  public boolean releaseFlushSpace() {
    return !hasLog && flushSpace.release();
  }

  /**
   * Releases the flush space on a full disk. Nothing else may take space until all memtables are
   * flushed.
   */
  boolean lendFlushSpace(Throwable diskFull) {
    if (!hasLog) {
      installer.leaveSpaceToFlush(diskFull);
      memory.requestFlush();
    }
    return releaseFlushSpace();
  }

  /** Whether the writes up to a sequence number are durable, once the log has been synced. */
  boolean trySync(long sequence) {
    WriteAheadLog current = log();
    if (hasLog && !current.isDurable(sequence)) {
      try {
        awaitDurable(current, current.appendedSequence());
      } catch (StoreException reportedAsAnOutage) {
        return false;
      }
    }
    return current.isDurable(sequence);
  }

  @Override
  public void close() {
    flushSpace.close();
    closeSpare();
    WriteAheadLog current = log;
    if (current != null) {
      current.close();
    }
  }

  /** The failure of a log that has been replaced meanwhile is no reason for another outage. */
  private void reportFailure(WriteAheadLog failed, Exception cause) {
    if (failed.equals(log)) {
      health.beginOutage(cause);
    }
  }

  private void replaceLog(Edit tables, long lastSequence) {
    closeSpare();
    // An Error may have come between installing a drop and publishing its sequence number.
    long last = Math.max(lastSequence, views.current().version().dropSequence());
    Edit.Flushed start = new Edit.Flushed(last, nextLogNumber++);
    Edit kept = keepLogs(start, tables);
    WriteAheadLog fresh = startChain(start, tables.and(kept));
    spare = fresh;
    try {
      installer.restart(tables.and(start).and(kept), views.current().active().next(start));
    } catch (StoreException e) {
      if (!e.isOutcomeUnknown()) {
        discardLog(start.firstLog());
      }
      throw e;
    }
    spare = log;
    log = fresh;
    if (spare != null) {
      spare.release(start);
      spare = null;
    }
    keepDroppedLogs.run();
    keeper.trim(kept);
    discardLogsBefore(start.firstLog());
  }

  /**
   * Makes the logs before a flush durable and keeps them, if changes are kept. A failure gives up
   * the tables.
   */
  private Edit keepLogs(Edit.Flushed next, Edit tables) {
    if (!keeper.isOn()) {
      return Edit.of();
    }
    try {
      WriteAheadLog current = log;
      if (current == null) {
        return keeper.keepLogs(next, Map.of(), views.current().version().seal() == null);
      }
      boolean hasFailed = health.inOutage();
      if (!hasFailed) {
        awaitDurable(current, Math.min(next.lastSequence(), current.appendedSequence()));
      }
      return keeper.keepLogs(next, current.ends(), hasFailed);
    } catch (IOException | RuntimeException e) {
      installer.abandon(tables);
      throw Failures.of("Could not keep a log for the change feed", e);
    }
  }

  private WriteAheadLog startChain(Edit.Flushed start, Edit tables) {
    try {
      return new WriteAheadLog(
          files.directory(),
          files.pool(),
          files.counters(),
          clock,
          views.current().version().identity().storeId(),
          start);
    } catch (IOException | RuntimeException | Error e) {
      health.beginOutage(e);
      installer.abandon(tables);
      discardLog(start.firstLog());
      throw Failures.of("Could not start a log", e);
    }
  }

  private void closeSpare() {
    if (spare != null) {
      spare.close();
      spare = null;
    }
  }

  private void discardLogsBefore(long first) {
    for (long number = oldestLog; number < first; number++) {
      discardLog(number);
      oldestLog = number + 1;
    }
  }

  private void discardLog(long number) {
    files.directory().discard(files.directory().file(StoreDirectory.Numbered.LOG, number));
  }
}

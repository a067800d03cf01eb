package dev.varve.internal.background;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Events;
import dev.varve.internal.write.CommitPipeline;
import dev.varve.internal.write.LogManager;
import java.util.function.BooleanSupplier;

/** What the {@link Housekeeper} does only for a writable store. For one thread at a time. */
public final class WriteChores {
  private static final long SYNC_INTERVAL_NANOS = 1_000_000_000;

  private final LogManager logManager;
  private final Views views;
  private final Health health;
  private final Installer installer;
  private final StoreTime time;
  private final Events events;
  private final MemtableShare.Account memory;
  private final MemtableGarbage garbage;
  private final BooleanSupplier hasNoJobs;
  private long lastSyncNanos;
  private long lastRoundSequence = -1;
  private boolean hadNoWrites;
  private boolean failing;

  public WriteChores(
      LogManager logManager,
      Views views,
      Health health,
      Installer installer,
      StoreTime time,
      Events events,
      MemtableShare.Account memory,
      MemtableGarbage garbage,
      BooleanSupplier hasNoJobs,
      long nowNanos) {
    this.logManager = logManager;
    this.views = views;
    this.health = health;
    this.installer = installer;
    this.time = time;
    this.events = events;
    this.memory = memory;
    this.garbage = garbage;
    this.hasNoJobs = hasNoJobs;
    lastSyncNanos = nowNanos;
  }

  /**
   * Whether nothing was written in the last round, and nothing is due. It checks the write lock
   * first, because {@link CommitPipeline} wakes a resting store only while it holds that lock.
   */
  public boolean areDone() {
    return logManager.isAtRest()
        && hadNoWrites
        && views.current().sequence() == lastRoundSequence
        && health.failure().isEmpty()
        && !memory.isFlushWanted()
        && !installer.isTimeOutdated()
        && hasNoJobs.getAsBoolean();
  }

  /**
   * Syncs the log once it may hold a write that is a second old and in no table. While flushes come
   * faster than that, the log is never synced, and is mostly deleted before Linux writes it back.
   */
  void syncIfDue(long now) {
    if (!health.inOutage()
        && now - lastSyncNanos >= SYNC_INTERVAL_NANOS
        && logManager.log().exposedNanos() >= SYNC_INTERVAL_NANOS) {
      lastSyncNanos = now;
      try {
        logManager.syncLog();
      } catch (StoreException reportedAsAnOutage) {
        // The next flush replaces the log.
      }
    }
  }

  void doRound() {
    if (health.inOutage()) {
      return;
    }
    events.reportPauses();
    time.sample();
    flushGarbage();
    try {
      installer.recordTime();
    } catch (StoreException reportedAsAnOutage) {
      // The next flush replaces the manifest.
    }
  }

  private void flushGarbage() {
    long sequence = views.current().sequence();
    hadNoWrites = sequence == lastRoundSequence;
    lastRoundSequence = sequence;
    try {
      if (garbage.isWorthFlushing(hadNoWrites)) {
        memory.requestFlush();
      }
      failing = false;
    } catch (CorruptionException leftToTheQuarantine) {
      failing = false;
    } catch (RuntimeException e) {
      if (!failing) {
        events.failed("Could not estimate the garbage in memory", e);
      }
      failing = true;
    }
  }
}

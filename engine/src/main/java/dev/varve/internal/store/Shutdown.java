package dev.varve.internal.store;

import dev.varve.error.StoreException;
import dev.varve.internal.compaction.Flush;
import dev.varve.internal.compaction.JobContext;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.write.LogManager;
import java.io.IOException;
import java.util.List;

/** Makes a closing store's writes durable, once its writers and background work have stopped. */
final class Shutdown implements Runnable {
  /** A larger memtable is flushed, because replaying it would make the next open slow. */
  private static final long MAX_UNFLUSHED_BYTES = 1 << 20;

  private final JobContext jobs;
  private final LogManager logManager;
  private final Installer installer;
  private final Health health;
  private final boolean hasLog;

  Shutdown(
      JobContext jobs, LogManager logManager, Installer installer, Health health, boolean hasLog) {
    this.jobs = jobs;
    this.logManager = logManager;
    this.installer = installer;
    this.health = health;
    this.hasLog = hasLog;
  }

  /**
   * Makes all writes durable, in the log or else in tables, and seals the log if it can.
   *
   * @throws StoreException if some writes may not be durable
   */
  @Override
  public void run() {
    logManager.betweenWrites(() -> {}); // A write that was admitted before the close has now ended.
    if (!hasLog && !logManager.isAllDurable()) {
      try {
        logManager.releaseFlushSpace();
        flush();
      } catch (IOException | StoreException e) {
        throw Failures.outcomeUnknown(e);
      }
    }
    long unflushedBytes = logManager.stillMemtables().stream().mapToLong(Memtable::usedBytes).sum();
    if (unflushedBytes > MAX_UNFLUSHED_BYTES || !trySeal()) {
      tryFlush();
      trySeal();
    }
    logManager.awaitDurable(logManager.log(), logManager.log().appendedSequence());
    try {
      ListedFiles.requireReopenable(jobs.tables().directory(), jobs.views().current().version());
    } catch (IOException e) {
      throw Failures.outcomeUnknown(e);
    }
  }

  private boolean trySeal() {
    if (health.inOutage()) {
      return false;
    }
    try {
      installer.install(Edit.of(logManager.log().finish()));
      return true;
    } catch (IOException | StoreException e) {
      health.beginOutage(e);
      return false;
    }
  }

  private void flush() throws IOException {
    List<Memtable> memtables = logManager.stillMemtables();
    Flush job = new Flush(jobs, memtables, true);
    logManager.restart(job.complete(), memtables.getFirst().lastSequence());
    job.announce();
  }

  private void tryFlush() {
    try {
      flush();
    } catch (IOException | StoreException e) {
      jobs.events()
          .failed("Could not flush while closing, so the next open will replay the log", e);
    }
  }
}

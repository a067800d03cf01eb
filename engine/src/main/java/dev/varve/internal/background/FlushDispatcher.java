package dev.varve.internal.background;

import dev.varve.error.StoreException;
import dev.varve.internal.compaction.Flush;
import dev.varve.internal.compaction.JobContext;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import dev.varve.internal.version.Edit;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.LogManager;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Flushes the frozen memtables, one job at a time, and ends outages by flushing all of them. */
public final class FlushDispatcher implements Dispatcher<Flush>, AutoCloseable {
  /** A flush is behind once the next memtable is this full. Pacing starts at twice as much. */
  private static final double BEHIND_SHARE = 0.125;

  private final JobContext jobs;
  private final Views views;
  private final Health health;
  private final LogManager logManager;
  private final FullDisk fullDisk;
  private final MemtableShare.Account memory;
  private final BacklogMeter meter;

  /** Written under this monitor. */
  private volatile @Nullable Flush running;

  private volatile boolean endsOutage;

  public FlushDispatcher(
      JobContext jobs,
      Health health,
      LogManager logManager,
      FullDisk fullDisk,
      MemtableShare.Account memory,
      BacklogMeter meter) {
    this.jobs = jobs;
    this.views = jobs.views();
    this.health = health;
    this.logManager = logManager;
    this.fullDisk = fullDisk;
    this.memory = memory;
    this.meter = meter;
  }

  @Override
  public JobStatus status() {
    return health.flushes();
  }

  @Override
  public boolean mayStartJobs() {
    if (health.inOutage()) {
      health.reportOutage();
      if (health.outage instanceof Error) {
        jobs.lifecycle().hasMetError = true;
      }
    }
    views.reclaim();
    return true;
  }

  @Override
  public void assign(Scheduler.Lane lane, Consumer<Flush> join) {
    Flush flush = running;
    if (flush == null) {
      flush = next();
      running = flush;
      meter.flush = flush;
    }
    if (flush != null && flush.hasUntakenParts()) {
      join.accept(flush);
    }
  }

  @Override
  public void install(Flush flush, Edit edit) {
    long memtableBytes = flush.memtableBytes(); // Before installing, which frees the memtables.
    if (!endsOutage) {
      logManager.installFlush(edit, flush.newest());
    } else if (!logManager.restartUnlessWrittenAfter(edit, flush.lastSequence())) {
      return;
    }
    meter.flushed(memtableBytes, flush.tableBytesWritten(), flush.fileBytes());
    flush.announce();
    status().succeeded(_ -> true);
  }

  @Override
  public boolean remedy(@Nullable Flush flush, Throwable failure) {
    try {
      return Failures.isDiskFull(failure) && fullDisk.makeRoom(failure);
    } catch (StoreException triedAgainWithTheFlush) {
      return false;
    }
  }

  @Override
  public void ended(Flush flush) {
    meter.flush = null;
    running = null;
  }

  @Override
  public boolean isBehind() {
    ReadView view = views.current();
    return view.memtableCount() > 2
        || view.active().usedBytes() > jobs.sizes().bufferBytes() * BEHIND_SHARE;
  }

  /** Gives up a flush whose workers have gone. */
  @Override
  public void close() {
    Flush flush = running;
    if (flush != null) {
      flush.close();
    }
  }

  boolean isIdle() {
    return views.current().memtableCount() == 1 && !health.inOutage() && running == null;
  }

  private @Nullable Flush next() {
    if (memory.takeFlushRequest()) {
      logManager.rotate();
    }
    List<Memtable> all = logManager.memtablesInOutage().orElse(null);
    endsOutage = all != null;
    if (all != null) {
      return new Flush(jobs, all, true);
    }
    List<Memtable> memtables = views.current().memtables();
    if (memtables.size() == 1) {
      status().succeeded(_ -> true); // Whatever failed is no longer needed.
      meter.report(); // An ingest changes the tables without a job.
      return null;
    }
    return new Flush(jobs, memtables.subList(1, memtables.size()), true);
  }
}

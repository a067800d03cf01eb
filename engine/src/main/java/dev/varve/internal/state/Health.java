package dev.varve.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.io.Failures;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.stats.Events;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is wrong with a store. An <em>outage</em> starts when the log or the manifest fails, and
 * lasts until all memtables are in tables under a new log and manifest.
 */
public final class Health {
  private final StoreScheduler scheduler;
  private final Events events;
  private final JobStatus flushes;
  private final JobStatus compactions;

  /**
   * The cause of the outage, if there is one. Code that may have left the log, the memtable or the
   * manifest half changed sets this field before it calls anything, since a call could fail too.
   */
  public volatile @Nullable Throwable outage;

  @GuardedBy("this")
  private boolean reported;

  public Health(StoreScheduler scheduler, Clock clock, Events events) {
    this.scheduler = scheduler;
    this.events = events;
    flushes = new JobStatus("flush", clock, events);
    compactions = new JobStatus("compaction", clock, events);
  }

  public JobStatus flushes() {
    return flushes;
  }

  public JobStatus compactions() {
    return compactions;
  }

  /** The most serious thing that is wrong now. */
  public Optional<Throwable> failure() {
    return Optional.ofNullable(outage)
        .or(() -> Optional.ofNullable(flushes.failure()))
        .or(() -> Optional.ofNullable(compactions.failure()));
  }

  public boolean inOutage() {
    return outage != null;
  }

  /** Whether writes are refused, or flushes fail, for want of space. */
  public boolean isDiskFull() {
    return Failures.isDiskFull(outage) || Failures.isDiskFull(flushes.failure());
  }

  /** Refuses a write, as not applied, during an outage. */
  public void checkWritable() {
    Throwable cause = outage;
    if (cause != null) {
      throw Failures.notApplied(cause);
    }
  }

  public void beginOutage(Throwable cause) {
    if (outage == null) {
      outage = cause;
    }
    // On a full stack, starting the JDK's logging could break it for the application too.
    if (!(cause instanceof Error)) {
      reportOutage();
    }
    scheduler.signal();
  }

  /** Tells of the outage, if there is one and that has not been done. */
  public synchronized void reportOutage() {
    Throwable cause = outage;
    if (cause != null && !reported) {
      events.failed("Writes are refused until the log and manifest are replaced", cause);
      reported = true;
    }
  }

  public synchronized void endOutage() {
    reportOutage();
    boolean hadOutage = reported;
    outage = null;
    reported = false;
    if (hadOutage) {
      events.resumed();
    }
    scheduler.signal();
  }
}

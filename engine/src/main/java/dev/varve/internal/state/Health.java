package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import dev.varve.internal.stats.Events;
import dev.varve.internal.work.Clock;
import dev.varve.internal.work.Scheduler;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What is wrong with a store. An <em>outage</em> starts when the log or the manifest fails, and
 * lasts until all memtables are in tables under a new log and manifest.
 */
public final class Health {
  private final Scheduler scheduler;
  private final Events events;
  private final JobStatus flushes;
  private final JobStatus compactions;
  private final AtomicReference<@Nullable Throwable> outage = new AtomicReference<>();

  public Health(Scheduler scheduler, Clock clock, Events events) {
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
    return Optional.ofNullable(outage.get())
        .or(() -> Optional.ofNullable(flushes.failure()))
        .or(() -> Optional.ofNullable(compactions.failure()));
  }

  public boolean inOutage() {
    return outage.get() != null;
  }

  /** Refuses a write, as not applied, during an outage. */
  public void checkWritable() {
    Throwable cause = outage.get();
    if (cause != null) {
      throw Failures.notApplied(cause);
    }
  }

  public void beginOutage(Throwable cause) {
    if (outage.compareAndSet(null, cause)) {
      events.failed("Writes are refused until the log and manifest are replaced", cause);
    }
    scheduler.signal();
  }

  public void endOutage() {
    if (outage.getAndSet(null) != null) {
      events.resumed();
    }
    scheduler.signal();
  }
}

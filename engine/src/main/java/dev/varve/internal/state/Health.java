package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import dev.varve.internal.work.Clock;
import dev.varve.internal.work.Scheduler;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What is wrong with a store. An <em>outage</em> starts when the log or the manifest fails, and
 * lasts until all memtables are in tables under a new log and manifest.
 */
public final class Health {
  private final Scheduler scheduler;
  private final JobStatus flushes;
  private final JobStatus compactions;
  private final AtomicReference<@Nullable Throwable> outage = new AtomicReference<>();

  public Health(Scheduler scheduler, Clock clock) {
    this.scheduler = scheduler;
    flushes = new JobStatus("flush", clock);
    compactions = new JobStatus("compaction", clock);
  }

  public JobStatus flushes() {
    return flushes;
  }

  public JobStatus compactions() {
    return compactions;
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
    outage.compareAndSet(null, cause);
    scheduler.signal();
  }

  public void endOutage() {
    outage.set(null);
    scheduler.signal();
  }
}

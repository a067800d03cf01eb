package dev.varve.internal.write;

import dev.varve.error.StoreException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.internal.stats.SlowCalls;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes writers wait: briefly for pacing, or until flushes, compactions and memory allow a write.
 */
public final class WriteStalls {
  /** A write that is held back. */
  interface Writer {
    /** A keyspace that it writes to and whose level 0 is full, if there is one. */
    @Nullable LiveKeyspace fullKeyspace(ReadView view);

    /** The memory that it lacked at its last attempt. */
    long bytesWanted();

    /** Tries again, and returns whether it was let in. */
    boolean retry(MemtableShare.Ticket ticket);
  }

  /** One is being filled and one flushed. The other two ride out a slow sync or a burst. */
  static final int MAX_MEMTABLES = 4;

  private final Views views;
  private final LogManager logManager;
  private final Health health;
  private final Lifecycle lifecycle;
  private final MemtableShare.Account memory;
  private final Pacer pacer;
  private final StoreScheduler scheduler;
  private final Clock clock;
  private final Counters counters;
  private final Events events;
  private final long timeoutNanos;

  /** Only the first in line watches for room, or each signal would wake thousands of writers. */
  private final Mutex line = new Mutex(true);

  public WriteStalls(
      Views views,
      LogManager logManager,
      Health health,
      Lifecycle lifecycle,
      MemtableShare.Account memory,
      Pacer pacer,
      StoreScheduler scheduler,
      Clock clock,
      Counters counters,
      Events events,
      Optional<Duration> timeout) {
    this.views = views;
    this.logManager = logManager;
    this.health = health;
    this.lifecycle = lifecycle;
    this.memory = memory;
    this.pacer = pacer;
    this.scheduler = scheduler;
    this.clock = clock;
    this.counters = counters;
    this.events = events;
    timeoutNanos = timeout.map(TimeUnit.NANOSECONDS::convert).orElse(Scheduler.FOREVER);
  }

  /** The patience of a write that starts to wait now. */
  Patience patience() {
    return Patience.interruptible(clock, timeoutNanos, "The write was not applied");
  }

  void require(boolean inTime) {
    if (!inTime) {
      throw new WriteTimeoutException(Duration.ofNanos(timeoutNanos));
    }
  }

  void checkWritable() {
    lifecycle.checkOpen();
    health.checkWritable();
  }

  /** Waits for as long as the pacer says. */
  void pause(Patience patience) {
    long start = SlowCalls.startPart();
    long pausedAt = clock.nanoTime();
    try {
      require(line.run(patience, () -> sitOutPause(patience)));
    } finally {
      events.paused(countStall(pausedAt));
      SlowCalls.blame(SlowCalls.Cause.PACING, start, 1);
    }
  }

  /** Has a writer try again whenever it may succeed, until it does. */
  void stop(Writer writer, Patience patience) {
    long start = SlowCalls.startPart();
    long stalledAt = clock.nanoTime();
    try {
      requireRoom(line.run(patience, () -> retry(writer, patience)));
    } finally {
      events.stalled(countStall(stalledAt));
      SlowCalls.blame(SlowCalls.Cause.PACING, start, 1);
    }
  }

  private void sitOutPause(Patience patience) {
    for (long left = pacer.pauseNanos(); left > 0; left = pacer.pauseNanos()) {
      long allowed = patience.nanosLeft();
      require(allowed > 0);
      scheduler.await(this::mayResume, Math.min(left, allowed));
    }
  }

  private boolean mayResume() {
    checkWritable();
    return pacer.pauseNanos() == 0;
  }

  private long countStall(long sinceNanos) {
    long nanos = clock.nanoTime() - sinceNanos;
    counters.stalls.increment();
    counters.stallNanos.add(nanos);
    return nanos;
  }

  private void retry(Writer writer, Patience patience) {
    JobStatus.Demand flushes = health.flushes().demand();
    JobStatus.Demand compactions = health.compactions().demand();
    if (health.failure().isPresent()) {
      scheduler.signal();
    }
    while (true) {
      await(() -> hasCaughtUp(writer, flushes, compactions), patience);
      MemtableShare.Ticket ticket = new MemtableShare.Ticket();
      try {
        if (writer.bytesWanted() > 0) {
          memory.enqueue(ticket);
          await(
              () -> {
                check(flushes, JobStatus.WHOLE_STORE);
                return memory.hasRoom(writer.bytesWanted(), ticket);
              },
              patience);
        }
        if (writer.retry(ticket)) {
          return;
        }
      } finally {
        ticket.isDone = true;
        memory.wakeFirstInLine();
      }
    }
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
    requireRoom(
        condition.getAsBoolean() || scheduler.await(unlessInterrupted, patience.nanosLeft()));
  }

  /**
   * A short timeout ends before any new attempt can fail. The writer must still learn of a full
   * disk, since only then does a range delete go to the reserve.
   */
  private void requireRoom(boolean inTime) {
    Throwable failure = inTime ? null : health.failure().orElse(null);
    if (failure != null && Failures.isDiskFull(failure)) {
      throw Failures.notApplied(failure);
    }
    require(inTime);
  }

  private boolean hasCaughtUp(
      Writer writer, JobStatus.Demand flushes, JobStatus.Demand compactions) {
    checkWritable();
    ReadView view = views.current();
    if (view.memtableCount() >= MAX_MEMTABLES) {
      check(flushes, JobStatus.WHOLE_STORE);
      return false;
    }
    LiveKeyspace full = writer.fullKeyspace(view);
    if (full != null) {
      check(compactions, full.id());
      return false;
    }
    return !logManager.isPaused();
  }

  /** Waiting for a job that keeps failing would be a hang, so its failure becomes the write's. */
  private void check(JobStatus.Demand job, int keyspace) {
    checkWritable();
    try {
      job.check(keyspace);
    } catch (StoreException e) {
      throw Failures.notApplied(e);
    }
  }
}

package dev.varve.internal.background;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.write.LogManager;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The calls that ask for compactions, or wait for them. */
public final class CompactionRequests {
  private final TableContext files;
  private final Views views;
  private final Health health;
  private final Lifecycle lifecycle;
  private final StoreScheduler scheduler;
  private final Clock clock;
  private final int threads;
  private final LogManager logManager;
  private final FlushDispatcher flushes;
  private final CompactionDispatcher dispatcher;

  public CompactionRequests(
      TableContext files,
      Views views,
      Health health,
      Lifecycle lifecycle,
      StoreScheduler scheduler,
      Clock clock,
      LogManager logManager,
      FlushDispatcher flushes,
      CompactionDispatcher dispatcher,
      int threads) {
    this.threads = threads;
    this.files = files;
    this.views = views;
    this.health = health;
    this.lifecycle = lifecycle;
    this.scheduler = scheduler;
    this.clock = clock;
    this.logManager = logManager;
    this.flushes = flushes;
    this.dispatcher = dispatcher;
  }

  /**
   * Flushes, then rewrites a range of a keyspace into the last level. It throws at the end if a
   * damaged table has kept part of the range from being rewritten.
   */
  public void compact(LiveKeyspace keyspace, KeyRange range) {
    Patience patience = patience();
    logManager.flush(patience);
    run(
        keyspace,
        RangeSweep.toLastLevel(range, files.directory().nextFileNumber(), threads),
        patience);
    LiveVersion tables = views.current().tables();
    for (long number : files.damage().all().numbers()) {
      Edit.AddTable place =
          tables.version().keyspaces().contains(keyspace.id())
              ? tables.version().keyspace(keyspace.id()).tree().places().get(number)
              : null;
      Damage damage = files.damage().all().get(number);
      if (place != null && damage != null && place.table().range().overlaps(range)) {
        throw damage.cause();
      }
    }
  }

  /** Empties level 0 of a keyspace. */
  public void compactRecent(LiveKeyspace keyspace) {
    run(keyspace, RangeSweep.ofLevel0(files.directory().nextFileNumber()), patience());
  }

  /** Returns once no flush or compaction is due, and the files they replaced are gone. */
  public void awaitNothingDue() {
    Patience patience = patience();
    await(this::hasNothingDue, JobStatus.Demand::check, patience);
    files.trash().deleteAll();
    await(files.trash()::isEmpty, JobStatus.Demand::check, patience);
  }

  public boolean hasNothingDue() {
    return flushes.isIdle() && dispatcher.hasNothingToDo() && !views.hasRetired();
  }

  private Patience patience() {
    return Patience.interruptible(clock, Scheduler.FOREVER, "The wait for compaction ended");
  }

  /** If the caller gives up, the job in progress is finished and no further one starts. */
  private void run(LiveKeyspace keyspace, RangeSweep sweep, Patience patience) {
    Request request = new Request(keyspace, sweep);
    dispatcher.requests.add(request);
    try {
      await(
          () -> !dispatcher.requests.contains(request), job -> job.check(keyspace.id()), patience);
    } finally {
      dispatcher.requests.remove(request);
    }
    request.keyspace.checkLive();
    Throwable failure = request.failure;
    if (failure != null) {
      throw Failures.relay("A compaction failed", failure);
    }
  }

  /** Compaction stands still during an outage, so a failing flush ends the wait too. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  private void await(BooleanSupplier done, Consumer<JobStatus.Demand> check, Patience patience) {
    JobStatus.Demand compaction = health.compactions().demand();
    JobStatus.Demand flush = health.flushes().demand();
    BooleanSupplier isDone =
        () -> {
          lifecycle.checkOpen();
          if (done.getAsBoolean()) {
            return true;
          }
          flush.check();
          check.accept(compaction);
          patience.checkInterrupt();
          return false;
        };
    synchronized (dispatcher.requests) {
      dispatcher.waiters++;
    }
    try {
      scheduler.signal();
      scheduler.await(isDone, Scheduler.FOREVER);
    } finally {
      synchronized (dispatcher.requests) {
        dispatcher.waiters--;
      }
    }
  }
}

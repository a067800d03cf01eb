package dev.varve.internal.schedule;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Patience;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.write.WriteHead;
import java.util.function.BooleanSupplier;

/** The calls that ask for compactions, or wait for them. */
public final class Compactions {
  private final StoreState state;
  private final WriteHead head;
  private final FlushWorker flushes;
  private final Dispatcher dispatcher;

  public Compactions(StoreState state, WriteHead head, FlushWorker flushes, Dispatcher dispatcher) {
    this.state = state;
    this.head = head;
    this.flushes = flushes;
    this.dispatcher = dispatcher;
  }

  /** Flushes, then rewrites a range of a keyspace into the last level. */
  public void compact(LiveKeyspace keyspace, KeyRange range) {
    Patience patience = patience();
    head.flush(patience);
    run(keyspace, RangeSweep.toLastLevel(range, state.directory().nextFileNumber()), patience);
  }

  /** Empties the top level of a keyspace. */
  public void compactRecent(LiveKeyspace keyspace) {
    run(keyspace, RangeSweep.ofTopLevel(state.directory().nextFileNumber()), patience());
  }

  /** Returns once no flush or compaction is due, and the files they replaced are gone. */
  public void awaitSettled() {
    Patience patience = patience();
    await(
        () -> flushes.isIdle() && dispatcher.isSettled() && !state.views().hasRetired(), patience);
    state.tables().trash().deleteAll();
    await(state.tables().trash()::isEmpty, patience);
  }

  private Patience patience() {
    return Patience.interruptible(
        state.clock(), Scheduler.FOREVER, "The wait for compaction ended");
  }

  /** If the caller gives up, the job in progress is finished and no further one starts. */
  private void run(LiveKeyspace keyspace, RangeSweep sweep, Patience patience) {
    Request request = new Request(keyspace, sweep);
    dispatcher.requests.add(request);
    try {
      await(() -> !dispatcher.requests.contains(request), patience);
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
  private void await(BooleanSupplier done, Patience patience) {
    Runnable throwIfCompactionFailed = state.health().compactions().demand();
    Runnable throwIfFlushFailed = state.health().flushes().demand();
    BooleanSupplier isDone =
        () -> {
          state.lifecycle().checkOpen();
          if (done.getAsBoolean()) {
            return true;
          }
          throwIfFlushFailed.run();
          throwIfCompactionFailed.run();
          patience.checkInterrupt();
          return false;
        };
    synchronized (dispatcher.requests) {
      dispatcher.waiters++;
    }
    try {
      state.scheduler().signal();
      state.scheduler().await(isDone, Scheduler.FOREVER);
    } finally {
      synchronized (dispatcher.requests) {
        dispatcher.waiters--;
      }
    }
  }
}

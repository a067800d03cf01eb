package dev.varve.internal.schedule;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.StoreState;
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
    head.flush();
    run(new Request(keyspace, RangeSweep.toLastLevel(range, state.directory().nextFileNumber())));
  }

  /** Empties the top level of a keyspace. */
  public void compactRecent(LiveKeyspace keyspace) {
    run(new Request(keyspace, RangeSweep.ofTopLevel(state.directory().nextFileNumber())));
  }

  /** Returns once no flush or compaction is due, and the files they replaced are gone. */
  public void awaitSettled() {
    await(() -> flushes.isIdle() && dispatcher.isSettled() && !state.views().hasRetired());
    state.tables().trash().deleteAll();
    await(state.tables().trash()::isEmpty);
  }

  private void run(Request request) {
    dispatcher.requests.add(request);
    try {
      await(() -> !dispatcher.requests.contains(request));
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
  private void await(BooleanSupplier done) {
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
          return false;
        };
    dispatcher.waiters.incrementAndGet();
    try {
      state.scheduler().signal();
      state.scheduler().await(isDone, Scheduler.FOREVER);
    } finally {
      dispatcher.waiters.decrementAndGet();
    }
  }
}

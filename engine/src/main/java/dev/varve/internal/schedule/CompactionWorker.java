package dev.varve.internal.schedule;

import dev.varve.internal.compaction.CompactionJob;
import dev.varve.internal.compaction.Job;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.WriteHead;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one compaction at a time, taking turns between those that are due and those asked for. */
public final class CompactionWorker implements Worker, AutoCloseable {
  private static final class Request {
    final LiveKeyspace keyspace;
    final RangeSweep sweep;
    volatile @Nullable Throwable failure;

    Request(LiveKeyspace keyspace, RangeSweep sweep) {
      this.keyspace = keyspace;
      this.sweep = sweep;
    }
  }

  private final StoreState state;
  private final WriteHead head;
  private final FlushWorker flushes;
  private final Planner planner;
  private final JobRunner runner;
  private final ConcurrentLinkedQueue<Request> requests = new ConcurrentLinkedQueue<>();
  private boolean requestsTurn;

  public CompactionWorker(StoreState state, WriteHead head, FlushWorker flushes) {
    this.state = state;
    this.head = head;
    this.flushes = flushes;
    this.planner = new Planner(state);
    this.runner = new JobRunner(state.health().compactions(), this::nextTask);
  }

  @Override
  public Progress step() {
    return !runner.isBusy() && state.health().inOutage() ? Progress.IDLE : runner.step();
  }

  /** Flushes, then rewrites a range of a keyspace into the last level. */
  public void compact(LiveKeyspace keyspace, KeyRange range) {
    head.flush();
    run(
        keyspace,
        RangeSweep.toLastLevel(
            planner.policyFor(keyspace), range, state.directory().nextFileNumber()));
  }

  /** Empties the top level of a keyspace. */
  public void compactRecent(LiveKeyspace keyspace) {
    run(
        keyspace,
        RangeSweep.ofTopLevel(planner.policyFor(keyspace), state.directory().nextFileNumber()));
  }

  /** Returns once no flush or compaction is due, and the files they replaced are gone. */
  public void awaitSettled() {
    await(() ->
        flushes.isIdle() && planner.isSettled() && !runner.isBusy() && !state.views().hasRetired());
  }

  @Override
  public void close() {
    runner.close();
  }

  private void run(LiveKeyspace keyspace, RangeSweep sweep) {
    Request request = new Request(keyspace, sweep);
    requests.add(request);
    try {
      await(() -> !requests.contains(request));
    } finally {
      requests.remove(request);
    }
    keyspace.checkLive();
    Throwable failure = request.failure;
    if (failure != null) {
      throw Failures.relay("A compaction failed", failure);
    }
  }

  /** Compaction stands still during an outage, so a failing flush ends the wait too. */
  private void await(BooleanSupplier done) {
    Runnable throwIfCompactionFailed = state.health().compactions().demand();
    Runnable throwIfFlushFailed = state.health().flushes().demand();
    state.scheduler().signal();
    state
        .scheduler()
        .await(
            () -> {
              state.lifecycle().checkOpen();
              if (done.getAsBoolean()) {
                return true;
              }
              throwIfFlushFailed.run();
              throwIfCompactionFailed.run();
              return false;
            },
            Scheduler.FOREVER);
  }

  private Optional<JobRunner.Task> nextTask() {
    if (requests.isEmpty() && planner.isSettled()) {
      return Optional.empty();
    }
    requestsTurn = !requestsTurn;
    // Planning reads table files, which a dropped keyspace would otherwise take away.
    try (RetainedTables all = new RetainedTables(state.views(), LiveTables::all)) {
      return requestsTurn
          ? requestedTask(all).or(() -> dueTask(all))
          : dueTask(all).or(() -> requestedTask(all));
    }
  }

  private Optional<JobRunner.Task> dueTask(RetainedTables all) {
    return planner
        .choose(all.live())
        .map(choice -> task(all, choice.keyspace(), choice.plan(), _ -> {}));
  }

  private Optional<JobRunner.Task> requestedTask(RetainedTables all) {
    for (Request request : requests) {
      // A request that came in during planning is for later tables than these.
      if (!all.live().equals(state.views().current().tables())) {
        state.scheduler().signal();
        break;
      }
      boolean exists = all.live().keyspace(request.keyspace.id()) != null;
      Optional<Plan> plan =
          exists
              ? request.sweep.next(Planner.treeOf(all.live(), request.keyspace))
              : Optional.empty();
      if (plan.isPresent()) {
        return Optional.of(
            task(all, request.keyspace, plan.get(), failure -> fail(request, failure)));
      }
      requests.remove(request);
      state.scheduler().signal();
    }
    return Optional.empty();
  }

  private void fail(Request request, Throwable failure) {
    request.failure = failure;
    requests.remove(request);
  }

  private JobRunner.Task task(
      RetainedTables all, LiveKeyspace keyspace, Plan plan, Consumer<Throwable> onFailure) {
    Job job = new CompactionJob(state, keyspace, plan, all.share(plan.tables()));
    return new JobRunner.Task(job, state.installer()::install, onFailure);
  }
}

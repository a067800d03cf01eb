package dev.varve.internal.schedule;

import dev.varve.internal.compaction.CompactionJob;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.policy.LeveledPolicy;
import dev.varve.internal.policy.Plan;
import dev.varve.internal.policy.RangeSweep;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Worker;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one compaction at a time, taking turns between the policy's and those that were asked for.
 */
public final class CompactionWorker implements Worker, AutoCloseable {
  private static final int MAX_INPUT_RUNS = 13;

  private static final class Request {
    final int keyspace;
    final RangeSweep sweep;
    volatile @Nullable Throwable failure;

    Request(int keyspace, RangeSweep sweep) {
      this.keyspace = keyspace;
      this.sweep = sweep;
    }
  }

  private record Candidate(KeyspaceInfo keyspace, LeveledPolicy.Choice choice) {}

  private final StoreState state;
  private final FlushWorker flushes;
  private final JobRunner runner;
  private final ConcurrentLinkedQueue<Request> requests = new ConcurrentLinkedQueue<>();
  private boolean requestsTurn;

  /** The last tables that the policy had nothing to do for. */
  private volatile @Nullable LiveTables settled;

  public CompactionWorker(StoreState state, FlushWorker flushes) {
    this.state = state;
    this.flushes = flushes;
    this.runner = new JobRunner(state.health().compactions(), this::nextTask);
  }

  @Override
  public Progress step() {
    return !runner.isBusy() && state.health().inOutage() ? Progress.IDLE : runner.step();
  }

  /** Flushes, then rewrites a range of a keyspace into the last level. */
  public void compact(int keyspace, KeyRange range) {
    flushes.flush();
    run(
        keyspace,
        policy -> RangeSweep.toLastLevel(policy, range, state.directory().nextFileNumber()));
  }

  /** Empties the top level of a keyspace. */
  public void compactTopLevel(int keyspace) {
    run(keyspace, policy -> RangeSweep.ofTopLevel(policy, state.directory().nextFileNumber()));
  }

  /** Returns once no flush or compaction is due, and the files they replaced are gone. */
  public void awaitSettled() {
    Runnable throwIfFailed = state.health().compactions().demand();
    await(
        () -> flushes.isIdle() && isSettled() && !runner.isBusy() && !state.views().hasRetired(),
        throwIfFailed);
  }

  @Override
  public void close() {
    runner.close();
  }

  private void run(int keyspace, Function<LeveledPolicy, RangeSweep> sweep) {
    Request request =
        new Request(
            keyspace, sweep.apply(policyFor(state.views().current().catalog().keyspace(keyspace))));
    requests.add(request);
    try {
      await(() -> !requests.contains(request), state.health().compactions().demand());
    } finally {
      requests.remove(request);
    }
    Throwable failure = request.failure;
    if (failure != null) {
      throw Failures.relay("A compaction failed", failure);
    }
  }

  /** Compaction stands still during an outage, so a failing flush ends the wait too. */
  private void await(BooleanSupplier done, Runnable throwIfCompactionFailed) {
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
    requestsTurn = !requestsTurn;
    return requestsTurn ? requestedTask().or(this::dueTask) : dueTask().or(this::requestedTask);
  }

  private Optional<JobRunner.Task> dueTask() {
    if (isSettled()) {
      return Optional.empty();
    }
    LiveTables tables = state.views().current().tables();
    Optional<Candidate> best =
        tables.catalog().keyspaces().values().stream()
            .flatMap(keyspace ->
                policyFor(keyspace)
                    .choose(keyspace.tree())
                    .map(choice -> new Candidate(keyspace, choice))
                    .stream())
            .max(Comparator.comparingDouble(candidate -> candidate.choice().urgency()));
    if (best.isEmpty()) {
      settled = tables;
      state.scheduler().signal();
    }
    return best.map(candidate -> task(candidate.keyspace(), candidate.choice().plan(), _ -> {}));
  }

  private Optional<JobRunner.Task> requestedTask() {
    for (Request request : requests) {
      KeyspaceInfo keyspace = state.views().current().catalog().keyspace(request.keyspace);
      Optional<Plan> plan = request.sweep.next(keyspace.tree());
      if (plan.isPresent()) {
        return Optional.of(task(keyspace, plan.get(), failure -> fail(request, failure)));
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

  private JobRunner.Task task(KeyspaceInfo keyspace, Plan plan, Consumer<Throwable> onFailure) {
    return new JobRunner.Task(
        new CompactionJob(state, keyspace, plan), state.installer()::install, onFailure);
  }

  private boolean isSettled() {
    return state.views().current().tables().equals(settled);
  }

  private LeveledPolicy policyFor(KeyspaceInfo keyspace) {
    long tableBytes = TableSettings.of(state.options(), keyspace.name()).tuning().tableBytes();
    return new LeveledPolicy(
        state.bufferBytes(), tableBytes, Math.min(MAX_INPUT_RUNS, state.pool().capacity() / 8));
  }
}

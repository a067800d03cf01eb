package dev.varve.internal.schedule;

import dev.varve.internal.compaction.FlushJob;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.WriteHead;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Flushes frozen memtables, ends outages, and frees what readers have let go. */
public final class FlushWorker implements Worker, AutoCloseable {
  private final StoreState state;
  private final WriteHead head;
  private final JobRunner runner;

  public FlushWorker(StoreState state, WriteHead head) {
    this.state = state;
    this.head = head;
    this.runner = new JobRunner(state.health().flushes(), this::nextTask);
  }

  @Override
  public Progress step() {
    if (state.views().reclaim()) {
      state.scheduler().signal();
    }
    return runner.step();
  }

  /** Returns once all writes so far are in tables. */
  public void flush() {
    long sequence = state.views().current().sequence();
    Runnable throwIfFailed = state.health().flushes().demand();
    head.rotate();
    state.scheduler().signal();
    state
        .scheduler()
        .await(
            () -> {
              state.lifecycle().checkOpen();
              if (state.views().current().catalog().flushed().lastSequence() >= sequence
                  && !state.health().inOutage()) {
                return true;
              }
              throwIfFailed.run();
              return false;
            },
            Scheduler.FOREVER);
  }

  boolean isIdle() {
    return state.views().current().memtableCount() == 1
        && !state.health().inOutage()
        && !runner.isBusy();
  }

  @Override
  public void close() {
    runner.close();
  }

  private Optional<JobRunner.Task> nextTask() {
    if (state.memory().isFlushWanted()) {
      head.rotate();
    }
    if (state.health().inOutage()) {
      List<Memtable> all = head.settledMemtables();
      return task(all, edit -> head.restart(edit, all.getFirst().lastSequence()));
    }
    List<Memtable> memtables = state.views().current().memtables();
    List<Memtable> frozen = memtables.subList(1, memtables.size());
    return frozen.isEmpty()
        ? Optional.empty()
        : task(frozen, edit -> head.installFlush(edit, frozen.getFirst()));
  }

  private Optional<JobRunner.Task> task(List<Memtable> memtables, Consumer<Edit> install) {
    return Optional.of(new JobRunner.Task(new FlushJob(state, memtables), install, _ -> {}));
  }
}

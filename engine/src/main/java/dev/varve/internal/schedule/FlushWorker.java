package dev.varve.internal.schedule;

import dev.varve.internal.compaction.FlushJob;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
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
    if (state.memory().takeFlushRequest()) {
      head.rotate();
    }
    List<Memtable> all = head.memtablesInOutage().orElse(null);
    if (all != null) {
      return task(all, edit -> head.restart(edit, all.getFirst().lastSequence()));
    }
    List<Memtable> memtables = state.views().current().memtables();
    List<Memtable> frozen = memtables.subList(1, memtables.size());
    return frozen.isEmpty()
        ? Optional.empty()
        : task(frozen, edit -> head.installFlush(edit, frozen.getFirst()));
  }

  private Optional<JobRunner.Task> task(List<Memtable> memtables, Consumer<Edit> install) {
    return Optional.of(new JobRunner.Task(new FlushJob(state, memtables, true), install, _ -> {}));
  }
}

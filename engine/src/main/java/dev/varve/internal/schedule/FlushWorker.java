package dev.varve.internal.schedule;

import dev.varve.error.StoreException;
import dev.varve.internal.compaction.FlushJob;
import dev.varve.internal.compaction.Job;
import dev.varve.internal.io.Failures;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.FullDisk;
import dev.varve.internal.write.WriteHead;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Flushes frozen memtables, ends outages, and frees what readers have let go. */
public final class FlushWorker implements Worker, AutoCloseable {
  /** A flush is behind once the next memtable is this full. Pacing starts at twice as much. */
  private static final double BEHIND_SHARE = 0.125;

  private final StoreState state;
  private final WriteHead head;
  private final FullDisk fullDisk;
  private final BacklogMeter meter;
  private final JobRunner runner;

  public FlushWorker(StoreState state, WriteHead head, FullDisk fullDisk, BacklogMeter meter) {
    this.fullDisk = fullDisk;
    this.state = state;
    this.meter = meter;
    this.head = head;
    this.runner = new JobRunner(state, state.health().flushes(), meter, new Flushes());
  }

  @Override
  public Progress step() {
    if (state.health().inOutage()) {
      state.health().reportOutage();
      if (state.health().outage instanceof Error) {
        state.lifecycle().hasMetError = true;
      }
    }
    if (state.views().reclaim()) {
      state.scheduler().signal();
    }
    return runner.step();
  }

  @Override
  public boolean isBehind() {
    ReadView view = state.views().current();
    return view.memtableCount() > 2
        || view.active().usedBytes() > state.bufferBytes() * BEHIND_SHARE;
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
      long lastSequence = all.getFirst().lastSequence();
      return task(all, edit -> head.restartUnlessWrittenAfter(edit, lastSequence));
    }
    List<Memtable> memtables = state.views().current().memtables();
    List<Memtable> frozen = memtables.subList(1, memtables.size());
    if (frozen.isEmpty()) {
      state.health().flushes().succeeded(); // Whatever failed is no longer needed.
      meter.report(); // An ingest changes the tables without a job.
      return Optional.empty();
    }
    return task(frozen, edit -> head.installFlush(edit, frozen.getFirst()));
  }

  private Optional<JobRunner.Task> task(List<Memtable> memtables, Consumer<Edit> install) {
    FlushJob flush = new FlushJob(state, memtables, true);
    long before = state.views().current().catalog().flushed().lastSequence();
    long bytes = memtables.stream().mapToLong(Memtable::usedBytes).sum();
    double bytesPerEntry =
        (double) bytes / Math.max(1, memtables.getFirst().lastSequence() - before);
    Job metered =
        new Job() {
          @Override
          public Optional<Edit> step() throws IOException {
            Optional<Edit> edit = flush.step();
            meter.flushAdvanced(before, flush.entriesRead() * bytesPerEntry);
            return edit;
          }

          @Override
          public void close() {
            flush.close();
          }
        };
    Consumer<Edit> finish =
        edit -> {
          install.accept(edit);
          meter.flushed(bytes, flush.tableBytes(), flush.fileBytes());
          flush.announce();
          state.health().flushes().succeeded();
        };
    return Optional.of(new JobRunner.Task(metered, finish));
  }

  private final class Flushes implements JobRunner.Source {
    @Override
    public Optional<JobRunner.Task> next() {
      return nextTask();
    }

    @Override
    public boolean remedy(Throwable failure) {
      try {
        return Failures.isDiskFull(failure) && fullDisk.makeRoom();
      } catch (StoreException triedAgainWithTheFlush) {
        return false;
      }
    }
  }
}

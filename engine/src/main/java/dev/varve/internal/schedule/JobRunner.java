package dev.varve.internal.schedule;

import dev.varve.internal.compaction.Job;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Worker;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Steps one job at a time, has its edit installed, and records a failure. */
final class JobRunner implements AutoCloseable {
  /**
   * A job and what to do with its edit.
   *
   * @param onEnd is told of the end in any case, with the failure if there was one
   */
  record Task(Job job, Consumer<Edit> install, Consumer<@Nullable Throwable> onEnd) {}

  private final StoreState state;
  private final JobStatus status;
  private final BacklogMeter meter;
  private final Supplier<Optional<Task>> nextTask;
  private volatile @Nullable Task task;
  private long attempt;

  JobRunner(
      StoreState state, JobStatus status, BacklogMeter meter, Supplier<Optional<Task>> nextTask) {
    this.state = state;
    this.status = status;
    this.meter = meter;
    this.nextTask = nextTask;
  }

  boolean isBusy() {
    return task != null;
  }

  Worker.Progress step() {
    Worker.Progress progress = advance();
    if (progress != Worker.Progress.IDLE) {
      meter.report();
    }
    return progress;
  }

  /** Gives up the job in progress. */
  @Override
  public void close() {
    Task current = task;
    if (current != null) {
      current.job().close();
    }
    end(null);
  }

  private Worker.Progress advance() {
    Task current = task;
    try {
      if (current == null) {
        return status.isDue() ? start() : Worker.Progress.IDLE;
      }
      Optional<Edit> edit = current.job().step();
      if (edit.isEmpty()) {
        return Worker.Progress.WORKING;
      }
      current.job().close();
      current.install().accept(edit.get());
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
      return Worker.Progress.FINISHED;
    }
    end(null);
    return Worker.Progress.FINISHED;
  }

  private Worker.Progress start() {
    attempt = status.started();
    task = nextTask.get().orElse(null);
    return task == null ? Worker.Progress.IDLE : Worker.Progress.WORKING;
  }

  private void fail(Throwable cause) {
    Task current = task;
    try {
      // First, so that whoever hears of a full disk finds gone what can go.
      if (current != null) {
        current.job().close();
      }
      state.tables().trash().deleteAll();
      status.failed(attempt, cause);
    } finally {
      end(cause);
    }
  }

  private void end(@Nullable Throwable failure) {
    Task current = task;
    task = null;
    if (current != null) {
      current.onEnd().accept(failure);
    }
  }
}

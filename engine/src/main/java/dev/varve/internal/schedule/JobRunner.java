package dev.varve.internal.schedule;

import dev.varve.internal.compaction.Job;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Worker;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Steps one job at a time, installs its edit, and records how it went. */
final class JobRunner implements AutoCloseable {
  /** A job, what to do with its edit, and whom to tell if it fails. */
  record Task(Job job, Consumer<Edit> install, Consumer<Throwable> onFailure) {}

  private final JobStatus status;
  private final Supplier<Optional<Task>> nextTask;
  private volatile @Nullable Task task;

  JobRunner(JobStatus status, Supplier<Optional<Task>> nextTask) {
    this.status = status;
    this.nextTask = nextTask;
  }

  boolean isBusy() {
    return task != null;
  }

  Worker.Progress step() {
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
      current.job().announce();
      status.succeeded();
    } catch (IOException | RuntimeException | Error e) {
      close(); // First, so that whoever hears of a full disk finds the partial output gone.
      status.failed(e);
      if (current != null) {
        current.onFailure().accept(e);
      }
    }
    task = null;
    return Worker.Progress.FINISHED;
  }

  /** Gives up the job in progress. */
  @Override
  public void close() {
    Task current = task;
    task = null;
    if (current != null) {
      current.job().close();
    }
  }

  private Worker.Progress start() {
    status.started();
    task = nextTask.get().orElse(null);
    if (task == null) {
      status.succeeded(); // Whatever failed is no longer needed.
    }
    return task == null ? Worker.Progress.IDLE : Worker.Progress.WORKING;
  }
}

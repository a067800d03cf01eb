package dev.varve.internal.schedule;

import dev.varve.internal.compaction.Job;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Headroom;
import dev.varve.internal.work.Worker;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Steps one job at a time, has its edit installed, and records a failure. If clearing up after a
 * job fails too, the next step does it again.
 */
final class JobRunner implements AutoCloseable {
  /** A job and what to do with its edit. */
  record Task(Job job, Consumer<Edit> install) {}

  /** Where tasks come from. */
  interface Source {
    Optional<Task> next();

    /** Tries to remove the cause of a failure. If it has, the job starts again at once. */
    default boolean remedy(Throwable failure) {
      return false;
    }

    /**
     * Follows each {@link #next} that gave a task or threw. It may be called again if it throws.
     */
    default void end(@Nullable Throwable failure) {}
  }

  private final StoreState state;
  private final JobStatus status;
  private final BacklogMeter meter;
  private final Source source;
  private volatile @Nullable Task task;
  private volatile boolean isEnding;
  private @Nullable Throwable failure;
  private long attempt;

  JobRunner(StoreState state, JobStatus status, BacklogMeter meter, Source source) {
    this.state = state;
    this.status = status;
    this.meter = meter;
    this.source = source;
  }

  boolean isBusy() {
    return task != null || isEnding;
  }

  Worker.Progress step() {
    Worker.Progress progress = Worker.Progress.FINISHED;
    try {
      progress = isEnding ? progress : advance();
    } catch (Throwable e) {
      failure = e;
      isEnding = true;
    }
    if (isEnding) {
      Headroom.requireInBackground();
      end();
    }
    if (progress != Worker.Progress.IDLE) {
      meter.report();
    }
    return progress;
  }

  /** Gives up the job in progress. */
  @Override
  public void close() {
    if (isBusy()) {
      end();
    }
  }

  private Worker.Progress advance() throws IOException {
    Task current = task;
    if (current == null) {
      return status.isDue() ? start() : Worker.Progress.IDLE;
    }
    Optional<Edit> edit = current.job().step();
    if (edit.isEmpty()) {
      return Worker.Progress.WORKING;
    }
    current.job().close();
    current.install().accept(edit.get());
    isEnding = true;
    return Worker.Progress.FINISHED;
  }

  private Worker.Progress start() {
    attempt = status.started();
    task = source.next().orElse(null);
    return task == null ? Worker.Progress.IDLE : Worker.Progress.WORKING;
  }

  private void end() {
    Task current = task;
    Throwable cause = failure;
    if (cause instanceof Error || (cause != null && cause.getCause() instanceof Error)) {
      state.lifecycle().hasMetError = true;
    }
    boolean isRemedied = false;
    try {
      // First, so that whoever hears of a full disk finds gone what can go.
      if (current != null) {
        current.job().close();
      }
      if (cause != null) {
        state.tables().trash().deleteAll();
        isRemedied = source.remedy(cause);
      }
    } finally {
      if (cause != null && !isRemedied) {
        status.failed(attempt, cause);
      }
    }
    source.end(cause);
    task = null;
    failure = null;
    isEnding = false;
  }
}

package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.compaction.Job;
import dev.varve.internal.compaction.Part;
import dev.varve.internal.io.Trash;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.version.Edit;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Runs one part of a job at a time, step by step. It has the job's edit installed, or records the
 * failure. If cleaning up fails too, the next step repeats it. A store has one worker for each
 * thread of a lane.
 */
public final class JobWorker<J extends Job> implements Worker, AutoCloseable {
  private final Dispatcher<J> dispatcher;
  private final Scheduler.Lane lane;
  private final StoreScheduler scheduler;
  private final BacklogMeter meter;
  private final Trash trash;
  private final Lifecycle lifecycle;
  private @Nullable J job;
  private @Nullable Part part;
  private boolean isEnding;
  private boolean hasLeft;
  private boolean wasLast;
  private @Nullable Throwable failure;
  private long attempt;

  public JobWorker(
      Dispatcher<J> dispatcher,
      Scheduler.Lane lane,
      StoreScheduler scheduler,
      BacklogMeter meter,
      Trash trash,
      Lifecycle lifecycle) {
    this.dispatcher = dispatcher;
    this.lane = lane;
    this.scheduler = scheduler;
    this.meter = meter;
    this.trash = trash;
    this.lifecycle = lifecycle;
  }

  @Override
  public Progress step() {
    Progress progress = Progress.FINISHED;
    try {
      progress = isEnding ? progress : part == null ? start() : advance(part);
    } catch (Throwable e) {
      failure = e;
      isEnding = true;
    }
    if (isEnding) {
      Headroom.requireInBackground();
      end();
    }
    if (progress == Progress.FINISHED) {
      meter.report();
    } else if (progress == Progress.WORKING) {
      meter.reportUnlessBusy();
    }
    return progress;
  }

  @Override
  public boolean isBehind() {
    return dispatcher.isBehind();
  }

  @Override
  public boolean isAwaited() {
    return dispatcher.isAwaited();
  }

  /** Gives up the part in progress. */
  @Override
  public void close() {
    if (job != null || isEnding) {
      end();
    }
  }

  private Progress start() {
    // A scheduler may step this worker on a thread that is already inside the dispatcher.
    if (Thread.holdsLock(dispatcher)
        || !dispatcher.mayStartJobs()
        || !dispatcher.status().isDue()) {
      return Progress.IDLE;
    }
    attempt = dispatcher.status().started();
    synchronized (dispatcher) {
      dispatcher.assign(lane, this::join);
      if (job == null) {
        return Progress.IDLE;
      }
      part = job.takePart();
    }
    isEnding = part == null; // Another part has failed meanwhile.
    return isEnding ? Progress.FINISHED : started(job);
  }

  private void join(J joined) {
    job = joined;
    joined.workers++;
  }

  private Progress started(J joined) {
    if (joined.hasUntakenParts()) {
      scheduler.signal();
    }
    return Progress.WORKING;
  }

  private Progress advance(Part current) throws IOException {
    dispatcher.checkMayWrite();
    if (current.step()) {
      return Progress.WORKING;
    }
    Edit edit = current.finish();
    current.close();
    if (edit != null) {
      dispatcher.install(requireNonNull(job), edit);
    }
    isEnding = true;
    return Progress.FINISHED;
  }

  private void end() {
    J current = job;
    Throwable cause = failure;
    if (cause instanceof Error || (cause != null && cause.getCause() instanceof Error)) {
      lifecycle.hasMetError = true;
    }
    boolean isRemedied = false;
    try {
      // Delete files first, so that the space is free by the time a full disk is reported.
      if (part != null) {
        part.close();
      }
      if (cause != null) {
        if (current != null) {
          current.abandon();
        }
        trash.deleteAll();
        isRemedied = dispatcher.remedy(current, cause);
      }
    } finally {
      if (cause != null && !isRemedied) {
        dispatcher
            .status()
            .failed(
                current == null ? JobStatus.WHOLE_STORE : dispatcher.blame(current, cause),
                attempt,
                cause);
      }
    }
    if (current != null) {
      leave(current, cause);
    }
    job = null;
    part = null;
    failure = null;
    isEnding = false;
    hasLeft = false;
  }

  private void leave(J current, @Nullable Throwable cause) {
    synchronized (dispatcher) {
      if (cause != null) {
        dispatcher.failed(current, cause);
      }
      if (!hasLeft) {
        wasLast = current.workers == 1 && !current.hasUntakenParts();
        current.workers--;
        hasLeft = true;
      }
    }
    if (wasLast) {
      current.close(); // Outside the lock, since it deletes files.
      synchronized (dispatcher) {
        dispatcher.ended(current);
      }
    }
  }
}

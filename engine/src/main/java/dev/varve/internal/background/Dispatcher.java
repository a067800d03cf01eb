package dev.varve.internal.background;

import dev.varve.internal.compaction.Job;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.state.JobStatus;
import dev.varve.internal.version.Edit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts the jobs of one kind, hands them to {@link JobWorker}s, and installs their edits. */
public interface Dispatcher<J extends Job> {
  JobStatus status();

  /** Asked before each search for work, with no lock held. */
  boolean mayStartJobs();

  /**
   * Passes to {@code join} a running job that has an untaken part, or else starts one that is due.
   * A new job is passed on before it acquires anything, so that an {@code Error} cannot leak that.
   * The caller holds this object's monitor.
   */
  void assign(Scheduler.Lane lane, Consumer<J> join);

  /** Asked before each step. It throws to end the job. */
  default void checkMayWrite() {}

  void install(J job, Edit edit);

  /** Tries to remove the cause of a failure. If it has, the work starts again at once. */
  boolean remedy(@Nullable J job, Throwable failure);

  /** The keyspace whose jobs must wait after a failure, or {@link JobStatus#WHOLE_STORE}. */
  default int blame(J job, Throwable failure) {
    return JobStatus.WHOLE_STORE;
  }

  /** A part has failed. The caller holds this monitor, and calls again if this throws. */
  default void failed(J job, Throwable failure) {}

  /**
   * The last worker has closed a job. The caller holds this monitor, and calls again if this
   * throws.
   */
  void ended(J job);

  /** See {@link Worker#isBehind}. */
  boolean isBehind();

  /** See {@link Worker#isAwaited}. */
  default boolean isAwaited() {
    return false;
  }
}

package dev.varve.internal.scheduler;

/**
 * Background work, cut into short steps. Only one thread at a time steps a worker. A step throws
 * only if it cannot clean up after a failure, as on a full heap; the next step then cleans up.
 */
@FunctionalInterface
public interface Worker {
  /** The outcome of a step. */
  enum Progress {
    /** There was nothing to do. */
    IDLE,
    /** A job is under way and holds its buffers. */
    WORKING,
    /** A job ended, well or badly. There may be another. */
    FINISHED
  }

  Progress step();

  /** Whether this work is so far behind that writers are about to be slowed. */
  default boolean isBehind() {
    return false;
  }

  /** Whether a caller is waiting for it to finish, and so has left a core free. */
  default boolean isAwaited() {
    return false;
  }
}

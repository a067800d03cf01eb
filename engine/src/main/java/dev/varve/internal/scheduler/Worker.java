package dev.varve.internal.scheduler;

/**
 * Background work cut into bounded steps. One thread at a time steps it. It throws only if it
 * cannot even clear up after a failure, as when the heap is full, and its next step then does that.
 */
@FunctionalInterface
public interface Worker {
  /** What a step came to. */
  enum Progress {
    /** There was nothing to do. */
    IDLE,
    /** A job is under way and holds its buffers. */
    WORKING,
    /** A job ended, well or badly. There may be another. */
    FINISHED
  }

  Progress step();

  /** Whether writers are about to be slowed for its sake. */
  default boolean isBehind() {
    return false;
  }

  /** Whether a caller is waiting for it to finish, and so has left a core free. */
  default boolean isAwaited() {
    return false;
  }
}

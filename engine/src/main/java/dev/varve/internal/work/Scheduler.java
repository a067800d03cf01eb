package dev.varve.internal.work;

import java.util.function.BooleanSupplier;

/** Steps the workers of all stores that share a budget. */
public interface Scheduler extends AutoCloseable {
  /** A timeout that never comes. */
  long FOREVER = Long.MAX_VALUE;

  /** The kinds of work, each with its own threads. */
  enum Lane {
    SYNC,
    /** Each flush pre-empts a compaction that is not behind, between two of its steps. */
    FLUSH,
    /**
     * Merges of level 0. Each pre-empts a job of the next lane, and slows even one that is behind.
     */
    SHALLOW,
    COMPACTION,
    /** Calls into the application, which may block. */
    LISTENER
  }

  /** Steps a worker from now on: after each signal, and a few times a second regardless. */
  void add(Lane lane, Worker worker);

  /** Stops stepping a worker, and waits for its step in progress unless called from there. */
  void remove(Worker worker);

  /** Says that workers may have work, or that the condition of a waiter may have come true. */
  void signal();

  /**
   * Waits, through interrupts, while background work goes on. The caller holds no lock that such
   * work needs. The condition sees the interrupt flag, and may throw to give up.
   *
   * @return false if the time ran out first
   */
  boolean await(BooleanSupplier condition, long timeoutNanos);

  @Override
  void close();
}

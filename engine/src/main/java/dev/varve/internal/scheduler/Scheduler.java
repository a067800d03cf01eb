package dev.varve.internal.scheduler;

/** The background threads of one budget. */
public interface Scheduler extends AutoCloseable {
  /** A timeout that never comes. */
  long FOREVER = Long.MAX_VALUE;

  /** The kinds of work, each with its own threads. */
  enum Lane {
    /** Syncs of logs, and other short chores. */
    SYNC,

    /** Each flush pre-empts a compaction that is not behind, between two of its steps. */
    FLUSH,

    /**
     * Merges of level 0. Each pre-empts a job of the next lane, and slows even one that is behind.
     */
    LEVEL_0,

    COMPACTION,

    /** Calls into the application, which may block. */
    LISTENER
  }

  /** The part for one more store. It holds nothing while it has no worker. */
  StoreScheduler forStore();

  @Override
  void close();
}

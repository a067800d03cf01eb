package dev.varve.internal.scheduler;

/**
 * The background threads of one budget. Each kind of work has a <em>lane</em>, with its own threads
 * and its own queue of stores that have work.
 *
 * <p>A slow store must not hold up the others. A lane of syncs or listeners doubles its threads for
 * each 50 ms that its queue waits. A lane of jobs adds a thread for each step that has lasted a
 * second. {@code MemtableShare} describes the same protection for memory.
 */
public interface Scheduler extends AutoCloseable {
  /** A timeout that never comes. */
  long FOREVER = Long.MAX_VALUE;

  /** The kinds of work, each with its own threads. */
  enum Lane {
    /** Syncs of logs, and other short chores. */
    SYNC,

    /**
     * Flushes. Each one pauses a compaction between two steps, unless that compaction is behind.
     */
    FLUSH,

    /** Merges of level 0. Each one pauses a job of the next lane, or slows it if it is behind. */
    LEVEL_0,

    COMPACTION,

    /** Calls into the application, which may block. */
    LISTENER
  }

  /** Returns the scheduler of one more store. It holds no resources while it has no workers. */
  StoreScheduler forStore();

  @Override
  void close();
}

package dev.varve.bench.engine;

import java.util.Map;

/** An open store, as the lab sees it. Every engine does the same work for each call. */
public interface Engine extends AutoCloseable {
  /** Returns a handle for one thread. */
  Client newClient();

  /** Writes the memtables to tables, and waits for that. */
  void flush();

  /** Moves all of level 0 down, and waits for that. */
  void compactRecent();

  /** Waits until no flush or compaction is running or due. */
  void awaitCompaction();

  /** Forces the log to storage. */
  void syncLog();

  /** Facts for the results, such as the version. */
  Map<String, String> describe();

  @Override
  void close();
}

package dev.varve.bench.engine;

import dev.varve.bench.count.SearchCounts;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.options.Durability;
import dev.varve.planner.SearchCost;
import java.util.Map;
import java.util.function.Consumer;

/** An open store, as the lab sees it. Every engine does the same work for each call. */
public interface Engine extends AutoCloseable {
  /** Returns a handle for one thread, whose writes have the durability given. */
  Client newClient(Durability durability);

  /** Writes the memtables to tables, and waits for that. */
  void flush();

  /** Moves all of level 0 down, and waits for that. */
  void compactRecent();

  /** Rewrites everything into one run, and waits for that. */
  void compactAll();

  /** Waits until no flush or compaction is running or due. */
  void awaitCompaction();

  /** Forces the log to storage. */
  void syncLog();

  /** The counters that only the engine knows, since it was opened. */
  Counts counts();

  /** The prefixes of its background threads' names, and the counter for the CPU time of each. */
  Map<String, Counter> threadCounters();

  Shape shape();

  /** The tree as the model of searches sees it. Rows have about {@code rowBytes}. */
  SearchCost searchModel(int rowBytes);

  /** Runs reads on this thread, too slowly to time, and counts their comparisons and probes. */
  SearchCounts countSearches(Consumer<Client> reads);

  /** Facts for the results, such as the version. */
  Map<String, String> describe();

  @Override
  void close();
}

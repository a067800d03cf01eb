package dev.varve.bench.engine;

import dev.varve.bench.count.SearchCounts;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.options.Durability;
import dev.varve.planner.SearchCost;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * An open store, as the lab sees it. Every engine must do the same work for each call. An engine
 * skips any step in which it or its client throws {@link UnsupportedOperationException}.
 */
public interface Engine extends AutoCloseable {
  /** Returns a handle for one thread, whose writes have the durability given. */
  Client newClient(Durability durability);

  /**
   * How the store really runs. The lab refuses a name in {@code --option} unless some version of
   * the engine lists it here among its options.
   */
  StoreSetUp setUp();

  /** Facts for the results, such as the version. */
  Map<String, String> describe();

  /** Writes what is only in memory to its files, and waits for that. */
  default void flush() {}

  /** Moves all of level 0 down, and waits for that. */
  default void compactRecent() {
    throw new UnsupportedOperationException();
  }

  /** Rewrites everything into one run, and waits for that. */
  default void compactAll() {
    throw new UnsupportedOperationException();
  }

  /** Waits until no flush or compaction is running or due. */
  default void awaitCompaction() {}

  /** Forces the log to storage. */
  default void syncLog() {}

  /** The counters that only the engine knows, since it was opened. */
  default Counts counts() {
    return Counts.NONE;
  }

  /** The prefixes of its background threads' names, and the counter for the CPU time of each. */
  default Map<String, Counter> threadCounters() {
    return Map.of();
  }

  default Shape shape() {
    return new Shape(List.of(), 0, null);
  }

  /** The tree as the model of searches sees it. Rows have about {@code rowBytes}. */
  default SearchCost searchModel(int rowBytes) {
    throw new UnsupportedOperationException();
  }

  /** Runs reads on this thread, too slowly to time, and counts their comparisons and probes. */
  default SearchCounts countSearches(Consumer<Client> reads) {
    throw new UnsupportedOperationException();
  }

  @Override
  void close();
}

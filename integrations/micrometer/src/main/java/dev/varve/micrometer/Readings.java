package dev.varve.micrometer;

import dev.varve.Store;
import dev.varve.observe.KeyspaceStats;
import dev.varve.observe.Stats;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Shares one reading of a store among the meters of a scrape, and keeps the last once the store has
 * closed. Thread-safe.
 */
final class Readings {
  /**
   * A reading costs a step for each run of each keyspace, so it serves for this many times what it
   * took.
   */
  private static final int USES_PER_COST = 20;

  private static final long WINDOW_NANOS = Duration.ofMinutes(1).toNanos();

  /**
   * The store at one moment.
   *
   * @param earlier from a minute or two before, or from the scrape before if that was longer ago
   */
  record Reading(
      Stats stats,
      Stats earlier,
      long sequence,
      Map<String, KeyspaceStats> keyspaces,
      boolean isOpen) {}

  private final Clock clock;
  private @Nullable Store store;
  private Reading last;
  private Stats windowStart;
  private long windowStartNanos;
  private long staleAtNanos = System.nanoTime();

  /** Throws if the store is closed already. */
  Readings(Store store, Clock clock) {
    this.store = store;
    this.clock = clock;
    windowStart = store.stats();
    windowStartNanos = clock.monotonicTime();
    last = read(store, windowStart);
  }

  synchronized Reading get() {
    long start = System.nanoTime();
    if (store != null && start - staleAtNanos >= 0) {
      try {
        boolean windowEnds = clock.monotonicTime() - windowStartNanos >= WINDOW_NANOS;
        last = read(store, windowEnds ? windowStart : last.earlier());
        if (windowEnds) {
          windowStart = last.stats();
          windowStartNanos = clock.monotonicTime();
        }
      } catch (IllegalStateException closed) {
        store = null;
        last = new Reading(last.stats(), last.stats(), last.sequence(), last.keyspaces(), false);
      }
      staleAtNanos = System.nanoTime() + USES_PER_COST * (System.nanoTime() - start);
    }
    return last;
  }

  private static Reading read(Store store, Stats earlier) {
    Stats stats = store.stats();
    Map<String, KeyspaceStats> byName =
        stats.keyspaces().stream().collect(Collectors.toMap(KeyspaceStats::name, it -> it));
    return new Reading(stats, earlier, store.sequence(), byName, true);
  }
}

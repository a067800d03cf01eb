package dev.varve.flink;

import dev.varve.Store;
import dev.varve.observe.Stats;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Publishes a store's figures as gauges, in the group {@code varve} of its operator. */
final class StoreMetrics {
  /** A reporter reads all gauges at once, and one reading of the store serves them. */
  private static final long MAX_AGE_NANOS = 1_000_000_000;

  private static final Map<String, Function<Stats, Number>> GAUGES =
      Map.ofEntries(
          Map.entry("diskBytes", Stats::diskBytes),
          Map.entry("budgetBytes", Stats::budgetBytes),
          Map.entry("memoryBytes", Stats::memoryBytes),
          Map.entry("memtableBytes", Stats::memtableBytes),
          Map.entry("cacheBytes", Stats::cacheBytes),
          Map.entry("cacheHits", Stats::cacheHits),
          Map.entry("cacheMisses", Stats::cacheMisses),
          Map.entry("userBytesWritten", Stats::userBytesWritten),
          Map.entry("flushBytesWritten", Stats::flushBytesWritten),
          Map.entry("compactionBytesWritten", Stats::compactionBytesWritten),
          Map.entry("compactionDebtBytes", Stats::compactionDebtBytes),
          Map.entry("spaceAmplification", Stats::spaceAmplification),
          Map.entry("stallMillis", it -> it.stallTime().toMillis()),
          Map.entry("isFailing", it -> it.failure().isPresent() ? 1 : 0));

  private final Store store;
  private Stats last;
  private long readAtNanos = System.nanoTime() - MAX_AGE_NANOS;

  private StoreMetrics(Store store) {
    this.store = store;
    last = store.stats();
  }

  static void register(MetricGroup operator, Store store) {
    MetricGroup group = operator.addGroup("varve");
    StoreMetrics metrics = new StoreMetrics(store);
    GAUGES.forEach(
        (name, figure) -> group.gauge(name, (Gauge<Number>) () -> figure.apply(metrics.read())));
  }

  private synchronized Stats read() {
    if (System.nanoTime() - readAtNanos >= MAX_AGE_NANOS) {
      try {
        last = store.stats();
      } catch (IllegalStateException closed) {
        // A reporter can outlast the task.
      }
      readAtNanos = System.nanoTime();
    }
    return last;
  }
}

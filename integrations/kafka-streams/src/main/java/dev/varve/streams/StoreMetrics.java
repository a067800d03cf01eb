package dev.varve.streams;

import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ProcessorContextUtils;
import org.jspecify.annotations.Nullable;

/** The engine's figures as state-store metrics, under RocksDB's name where it has the figure. */
final class StoreMetrics {
  static final String SCOPE = "varve";

  private record Figure(String name, String description, Function<Stats, Number> read) {}

  private static final List<Figure> FIGURES =
      List.of(
          new Figure(
              "bytes-written-total",
              "The bytes of keys and values written",
              Stats::userBytesWritten),
          new Figure(
              "memtable-bytes-flushed-total",
              "The bytes that flushes wrote",
              Stats::flushBytesWritten),
          new Figure(
              "bytes-read-compaction-total",
              "The bytes that compactions read",
              Stats::compactionBytesRead),
          new Figure(
              "bytes-written-compaction-total",
              "The bytes that compactions wrote",
              Stats::compactionBytesWritten),
          new Figure(
              "compaction-time-total",
              "The milliseconds spent compacting",
              it -> it.compactionTime().toMillis()),
          new Figure(
              "write-stall-duration-total",
              "The milliseconds that writes were held back",
              it -> it.stallTime().toMillis()),
          new Figure(
              "estimate-pending-compaction-bytes",
              "How far compaction is behind",
              Stats::compactionDebtBytes),
          new Figure(
              "total-sst-files-size",
              "The bytes of tables and blob files",
              it -> it.blobFileBytes() + it.levels().stream().mapToLong(LevelStats::bytes).sum()),
          new Figure(
              "size-all-mem-tables",
              "The memory that the store's memtables hold",
              Stats::memtableBytes),
          new Figure(
              "block-cache-data-hit-ratio",
              "The share of data blocks found in the cache",
              it -> (double) it.cacheHits() / Math.max(1, it.cacheHits() + it.cacheMisses())),
          new Figure(
              "background-errors",
              "1 while writes are refused or background work fails, else 0",
              it -> it.failure().isPresent() ? 1L : 0L),
          new Figure(
              "write-amplification",
              "The bytes written to files per byte of keys and values",
              Stats::writeAmplification),
          new Figure(
              "space-amplification",
              "The bytes on disk per byte of the deepest level",
              Stats::spaceAmplification),
          new Figure(
              "block-cache-usage",
              "The memory that the shared budget's cache holds",
              Stats::cacheBytes),
          new Figure(
              "budget-usage",
              "The memory that all stores of the shared budget hold",
              Stats::memoryBytes),
          new Figure("budget-capacity", "The size of the shared budget", Stats::budgetBytes),
          new Figure(
              "number-open-files",
              "The files that all stores of the shared budget have open",
              Stats::openTableFiles));

  private StoreMetrics() {}

  /** Kafka removes them with the store's other metrics. Reading one never waits for a write. */
  static void register(
      StateStoreContext task, String store, Supplier<@Nullable CommittedRows> open) {
    for (Figure figure : FIGURES) {
      add(
          task,
          store,
          figure.name(),
          figure.description(),
          open,
          it -> figure.read().apply(it.stats()));
    }
    add(
        task,
        store,
        "estimate-num-keys",
        "About how many rows there are",
        open,
        it -> it.rows().estimate());
  }

  private static void add(
      StateStoreContext task,
      String store,
      String name,
      String description,
      Supplier<@Nullable CommittedRows> open,
      Function<CommittedRows, Number> read) {
    Gauge<Number> gauge =
        (_, _) -> {
          CommittedRows rows = open.get();
          try {
            return rows == null ? 0L : read.apply(rows);
          } catch (IllegalStateException closedMeanwhile) {
            return 0L;
          }
        };
    ProcessorContextUtils.metricsImpl(task)
        .addStoreLevelMutableMetric(
            task.taskId().toString(),
            SCOPE,
            store,
            name,
            description,
            Sensor.RecordingLevel.INFO,
            gauge);
  }
}

package dev.varve.streams;

import static dev.varve.streams.Task.CHANGELOG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreMetricsTest {
  @TempDir Path folder;

  @Test
  void theEnginesFiguresStandBesideKafkasUntilTheStoreCloses() {
    try (Task task = new Task(folder, Map.of())) {
      KeyValueStore<String, String> store =
          task.open(
              Stores.keyValueStoreBuilder(
                      VarveStores.keyValueStore("store"), Serdes.String(), Serdes.String())
                  .withLoggingDisabled()
                  .build());
      task.at(1);
      for (int row = 100; row < 200; row++) {
        store.put("k" + row, "value!");
      }
      Map<String, Metric> metrics = metricsOf(task);
      assertThat(valueOf(metrics, "size-all-mem-tables")).isPositive();
      long onDisk = valueOf(metrics, "total-sst-files-size");
      store.commit(Map.of(CHANGELOG, 1L));

      assertThat(metrics).containsKey("put-rate");
      assertThat(valueOf(metrics, "estimate-num-keys")).isEqualTo(100);
      assertThat(valueOf(metrics, "bytes-written-total")).isBetween(1000L, 1500L);
      assertThat(valueOf(metrics, "total-sst-files-size")).isGreaterThan(onDisk);
      assertThat(valueOf(metrics, "budget-capacity")).isEqualTo(256 << 20);
      assertThat(valueOf(metrics, "background-errors")).isZero();

      store.close();
      assertThat(metricsOf(task)).isEmpty();
      assertThat(valueOf(metrics, "estimate-num-keys")).isZero();
    }
  }

  private static Map<String, Metric> metricsOf(Task task) {
    return task.context.metrics().metrics().values().stream()
        .filter(it -> it.metricName().group().equals("stream-state-metrics"))
        .filter(it -> "store".equals(it.metricName().tags().get("varve-state-id")))
        .collect(Collectors.toMap(it -> it.metricName().name(), it -> it));
  }

  private static long valueOf(Map<String, Metric> metrics, String name) {
    return ((Number) metrics.get(name).metricValue()).longValue();
  }
}

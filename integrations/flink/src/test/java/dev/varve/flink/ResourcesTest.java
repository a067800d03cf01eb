package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The stores of a slot keep to its budget. */
class ResourcesTest {
  private final Subtasks<Long> subtasks = new Subtasks<>(LongSerializer.INSTANCE, 4);

  @AfterEach
  void close() throws Exception {
    subtasks.close();
  }

  @Test
  void theStoresOfASlotShareItsManagedMemoryAndSayHowMuchTheyUse() throws Exception {
    Map<String, Gauge<?>> gauges = new HashMap<>();
    subtasks.metrics =
        new UnregisteredMetricsGroup() {
          @Override
          public MetricGroup addGroup(String name) {
            return this;
          }

          @Override
          public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
            gauges.put(name, gauge);
            return gauge;
          }
        };
    var backends = Stream.generate(() -> subtasks.open(Backend.VARVE)).limit(4).toList();
    var descriptor = new ListStateDescriptor<>("list", BytePrimitiveArraySerializer.INSTANCE);
    for (long key = 0; key < 100_000; key++) {
      var backend = backends.get((int) key % 4);
      backend.setCurrentKey(key / 8);
      Subtasks.state(backend, descriptor).add(new byte[1000]);
    }

    assertThat(gauges.get("budgetBytes").getValue()).isEqualTo(Subtasks.MANAGED_BYTES);
    assertThat((Long) gauges.get("memoryBytes").getValue())
        .isBetween(1L << 20, Subtasks.MANAGED_BYTES);
    Store store = Subtasks.storeOf(backends.getLast());
    assertThat(store.stats().logBytesWritten()).isZero();
    assertThat(store.keyspace("state:list").stats().gets()).as("reads to append").isZero();
    subtasks.dispose(backends.getLast());
    assertThat(gauges.values()).allMatch(it -> it.getValue() != null);
  }

  @Test
  void timersBeyondThoseOnTheHeapFireInOrder() {
    var backend = subtasks.open(Backend.VARVE);
    var timers =
        backend.create(
            "timers", new TimerSerializer<>(LongSerializer.INSTANCE, LongSerializer.INSTANCE));
    TreeSet<Long> model = new TreeSet<>();
    SplittableRandom random = new SplittableRandom(1);
    for (int step = 0; step < 60_000; step++) {
      long time = random.nextLong(-10_000, 10_000);
      var timer = new TimerHeapInternalTimer<>(time, time % 50, 0L);
      if (random.nextInt(60_000) > step) {
        timers.add(timer);
        model.add(time);
      } else if (random.nextBoolean()) {
        timers.remove(timer);
        model.remove(time);
      } else if (!model.isEmpty()) {
        assertThat(timers.poll().getTimestamp()).isEqualTo(model.pollFirst());
      }
    }
    assertThat(Subtasks.storeOf(backend).keyspace("state:timers").count(Range.all()))
        .isEqualTo(timers.size())
        .isEqualTo(model.size());
  }

  @Test
  void keyspacesTakeTheOptionsOfTheJob() throws Exception {
    subtasks.config.set(Settings.KEYSPACE_OPTIONS, "compression=zstd");
    var backend = subtasks.open(Backend.VARVE);
    Subtasks.state(backend, new ValueStateDescriptor<>("value", LongSerializer.INSTANCE));
    assertThat(Subtasks.storeOf(backend).keyspace("state:value").options())
        .isEqualTo(KeyspaceOptions.parse("compression=zstd"));

    subtasks.config.set(Settings.KEYSPACE_OPTIONS, "compression=zip");
    assertThatThrownBy(() -> subtasks.open(Backend.VARVE))
        .hasMessageContainingAll("keyspace-options", "zip");
  }

  @Test
  void manyKeyGroupsKeepNoMoreTimersOnTheHeap() throws Exception {
    int groups = 8192;
    int onHeap = 1 << 16;
    int count = 3 * onHeap;
    try (Subtasks<Long> wide = new Subtasks<>(LongSerializer.INSTANCE, groups)) {
      var backend = wide.open(Backend.VARVE);
      var timers =
          backend.create(
              "timers", new TimerSerializer<>(LongSerializer.INSTANCE, LongSerializer.INSTANCE));
      for (long time = 0; time < count; time++) {
        timers.add(new TimerHeapInternalTimer<>(time, time, 0L));
      }
      Keyspace rows = Subtasks.storeOf(backend).keyspace("state:timers");
      long seeksBefore = rows.stats().seeks();

      for (long time = 0; time < count; time++) {
        assertThat(timers.poll().getTimestamp()).isEqualTo(time);
      }

      assertThat(timers.poll()).isNull();
      assertThat(rows.stats().seeks() - seeksBefore)
          .as("refills of the timers that were not on the heap")
          .isGreaterThanOrEqualTo((count - onHeap) / (onHeap / groups));
    }
  }
}

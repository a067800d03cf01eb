package dev.varve.streams;

import static dev.varve.streams.Task.CHANGELOG;
import static dev.varve.streams.Task.bytes;
import static dev.varve.streams.Task.key;
import static dev.varve.streams.Task.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store goes on with its rows when its retention, order or format changes. */
class MigrationTest {
  private static final long TODAY = 1_800_000_000_000L;
  private static final Duration DAY = Duration.ofDays(1);

  @TempDir Path folder;

  @Test
  void windowsOutlastAnyChangeOfRetentionAndOrder() {
    RandomGenerator random = new SplittableRandom(1);
    Map<Windowed<Bytes>, String> model = new HashMap<>();
    try (Task task = new Task(folder, Task.TRANSACTIONAL)) {
      for (long life = 0; life < 12; life++) {
        Segments.Order order = List.of(Segments.Order.values()).get(random.nextInt(3));
        WindowStore<Bytes, byte[]> store =
            task.open(SegmentsTest.windows(order, Duration.ofHours(random.nextInt(2, 5))).get());

        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(life == 0 ? null : life - 1);
        assertThat(valuesOf(store.all())).containsExactlyInAnyOrderElementsOf(model.values());
        assertThat(valuesOf(store.fetch(null, null, 0, Long.MAX_VALUE)))
            .hasSameSizeAs(model.values());
        model.forEach((window, value) ->
            assertThat(store.fetch(window.key(), window.window().start())).isEqualTo(bytes(value)));

        for (int row = 0; row < 20; row++) {
          Bytes key = key("k".repeat(row == 0 ? 70_000 : random.nextInt(4)));
          long start = TODAY + random.nextInt(100) * 60_000L;
          store.put(key, bytes(life + "/" + row), start);
          model.put(new Windowed<>(key, new TimeWindow(start, start + 1)), life + "/" + row);
        }
        store.commit(Map.of(CHANGELOG, life));
        store.put(key("aborted"), bytes("aborted"), TODAY);
        store.close();
      }
    }
    try (Store raw = Store.open(folder.resolve("varve/store"))) {
      assertThat(raw.keyspaceNames()).filteredOn(it -> it.startsWith("rows")).hasSize(2);
    }
  }

  @Test
  void valuesGainAndLoseTimestampsAndHeadersInKafkasEncoding() {
    try (Task task = new Task(folder, Map.of()).logging("store")) {
      byte[] timestamped = TimestampedBytesStore.convertToTimestampedFormat(bytes("v"));
      byte[] withHeaders = HeadersBytesStore.convertFromPlainToHeaderFormat(bytes("v"));
      swap(task, VarveStores.keyValueStore("store"), null, bytes("v"));
      swap(task, VarveStores.timestampedKeyValueStore("store"), timestamped, timestamped);
      swap(
          task, VarveStores.timestampedKeyValueStoreWithHeaders("store"), withHeaders, withHeaders);
      swap(task, VarveStores.keyValueStore("store"), bytes("v"), bytes("v"));
      // Two bytes of headers, whose length is a zigzag number.
      swap(
          task,
          VarveStores.timestampedKeyValueStoreWithHeaders("store"),
          withHeaders,
          bytes("\4hh12345678v"));
      swap(task, VarveStores.timestampedKeyValueStore("store"), bytes("12345678v"), null);
    }
  }

  @Test
  void sessionsGainHeadersButNoTimestamp() {
    try (Task task = new Task(folder, Map.of())) {
      SessionStore<Bytes, byte[]> store = task.open(VarveStores.sessionStore("store", DAY).get());
      store.put(new Windowed<>(key("a"), new SessionWindow(TODAY, TODAY)), bytes("v"));
      store.close();

      store = task.open(VarveStores.sessionStoreWithHeaders("store", DAY.multipliedBy(3)).get());
      assertThat(valuesOf(store.fetch(key("a")))).containsExactly("\0v");
    }
  }

  @Test
  void aChangeThatWouldLoseSomethingIsRefused() {
    try (Task task = new Task(folder, Map.of())) {
      swap(task, VarveStores.timestampedKeyValueStore("store"), null, bytes("12345678v"));

      assertThatThrownBy(() -> task.open(VarveStores.keyValueStore("store").get()))
          .isInstanceOf(ProcessorStateException.class)
          .hasMessageContainingAll("timestamped", "plain", "no changelog");
      assertThatThrownBy(() -> task.open(VarveStores.sessionStore("store", DAY).get()))
          .isInstanceOf(ProcessorStateException.class)
          .hasMessageContainingAll("key-value", "session", "another name");
      swap(task, VarveStores.timestampedKeyValueStore("store"), bytes("12345678v"), null);
    }
  }

  @Test
  void theCopyThatACrashLeftIsNotMixedIn() {
    try (Task task = new Task(folder, Map.of())) {
      swap(task, VarveStores.keyValueStore("store"), null, bytes("v"));
      try (Store raw = Store.open(folder.resolve("varve/store"))) {
        raw.keyspace("rows.1").put(bytes("deleted since"), bytes("stale"));
      }

      assertThat(valuesOf(task.open(VarveStores.timestampedKeyValueStore("store").get()).all()))
          .hasSize(1);
    }
  }

  @Test
  void windowsAndSessionsOfLayoutOneMoveIntoTimeOrder() throws IOException {
    Path state = folder.resolve("copy");
    Task.copy(GoldenStateTest.versions().getFirst().resolve(GoldenState.TASK), state);
    DslStoreSuppliers dsl = new VarveDslStoreSuppliers();
    EmitStrategy onClose = EmitStrategy.onWindowClose();
    try (Task task = new Task(state, Map.of())) {
      WindowStore<Bytes, byte[]> windows =
          task.open(
              dsl.windowStore(
                      new DslWindowParams(
                          "window-timestamped",
                          DAY,
                          Duration.ofMinutes(1),
                          false,
                          onClose,
                          false,
                          DslStoreFormat.TIMESTAMPED))
                  .get());
      SessionStore<Bytes, byte[]> sessions =
          task.open(
              dsl.sessionStore(new DslSessionParams("session", DAY, onClose, DslStoreFormat.PLAIN))
                  .get());

      for (KeyValueIterator<?, byte[]> rows :
          List.of(windows.all(), sessions.findSessions(0, Long.MAX_VALUE))) {
        assertThat(valuesOf(rows))
            .map(it -> it.replaceAll("\\D", ""))
            .containsExactly("6", "6", "6", "9", "9", "9", "15", "", "15");
      }
      assertThat(windows.committedOffset(CHANGELOG)).isEqualTo(105);
    }
  }

  /** Opens the store, checks its one row, replaces that and closes it. */
  private static void swap(
      Task task, KeyValueBytesStoreSupplier supplier, byte[] expected, byte[] next) {
    KeyValueStore<Bytes, byte[]> store = task.open(supplier.get());
    assertThat(store.get(key("a"))).isEqualTo(expected);
    store.put(key("a"), next);
    store.close();
  }
}

package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.observe.Stats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SegmentsTest {
  private static final long RETENTION_MS = 200_000;

  @TempDir Path folder;

  /** Keys that are prefixes of each other, with bytes below and above those of a time. */
  @ParameterizedTest
  @EnumSource
  void anyRangeOfWindowsHasTheRowsOfAModel(Segments.Order order) {
    RandomGenerator random = new SplittableRandom(1);
    Supplier<Bytes> keys =
        () -> {
          byte[] key = new byte[random.nextInt(random.nextInt(8) == 0 ? 24 : 4)];
          for (int i = 0; i < key.length; i++) {
            key[i] = (byte) List.of(0, 1, 255).get(random.nextInt(3)).intValue();
          }
          return Bytes.wrap(key);
        };
    record Row(Bytes key, long time) {}
    Set<Row> model = new HashSet<>();
    try (Task task = new Task(folder, Map.of())) {
      WindowStore<Bytes, byte[]> store =
          task.open(windows(order, Duration.ofMillis(RETENTION_MS)).get());
      long expiredFor = RETENTION_MS + (order == Segments.Order.KEY ? 0 : 1);
      for (long now = 0; now < 1_000_000; now += 500) {
        Row row = new Row(keys.get(), now - now % 5000);
        store.put(row.key(), new byte[0], row.time());
        model.add(row);
        model.removeIf(it -> it.time() <= row.time() - expiredFor);
        Bytes from = random.nextInt(5) == 0 ? null : keys.get();
        Bytes to = random.nextInt(5) == 0 ? null : random.nextBoolean() ? from : keys.get();
        long first = now - random.nextLong(300_000);
        long last = random.nextBoolean() ? Long.MAX_VALUE : first + random.nextLong(200_000);
        if (from != null && to != null && from.compareTo(to) > 0) {
          continue;
        }
        List<Row> found = new ArrayList<>();
        try (var rows =
            random.nextBoolean()
                ? store.fetch(from, to, first, last)
                : store.backwardFetch(from, to, first, last)) {
          rows.forEachRemaining(it -> found.add(new Row(it.key.key(), it.key.window().start())));
        }
        assertThat(found).doesNotHaveDuplicates();
        assertThat(new HashSet<>(found))
            .isEqualTo(
                model.stream()
                    .filter(it -> first <= it.time() && it.time() <= last)
                    .filter(it -> from == null || from.compareTo(it.key()) <= 0)
                    .filter(it -> to == null || it.key().compareTo(to) <= 0)
                    .collect(Collectors.toSet()));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TIME", "TIME_AND_KEY"})
  void aSearchReadsAboutTheBlocksThatItReturns(Segments.Order order) {
    try (Task task = new Task(folder, Map.of())) {
      WindowStore<Bytes, byte[]> store = task.open(windows(order, Duration.ofDays(1)).get());
      for (int user = 0; user < 2000; user++) {
        for (long time = 0; time < 20; time++) {
          store.put(Task.key("user" + user), new byte[100], time);
        }
      }
      store.put(Task.key("user7"), new byte[100], 20);
      store.close();

      store.init(task.context, store);
      long all = blocksRead(store, () -> assertThat(Task.valuesOf(store.all())).hasSize(40_001));

      assertThat(
              blocksRead(store, () -> assertThat(Task.valuesOf(store.fetchAll(20, 20))).hasSize(1)))
          .isLessThan(all / 20);
      assertThat(
              blocksRead(
                  store,
                  () ->
                      assertThat(Task.valuesOf(store.fetch(Task.key("user7"), 0, 20))).hasSize(21)))
          .isLessThan(all / 4);
    }
  }

  @Test
  void rowsByTimeHaveTheKeysThatTheFormatDescribes() {
    HexFormat hex = HexFormat.of();
    String segment = "0000000000000001";
    String time = "0000000000010000";
    Segments windows = new Segments(false, 60_000, Segments.Order.TIME_AND_KEY);
    byte[] window = hex.parseHex("6b" + time + "00000007");
    Segments sessions = new Segments(true, 60_000, Segments.Order.TIME_AND_KEY);
    byte[] session = hex.parseHex("6b" + time + "0000000000000005");

    assertThat(hex.formatHex(windows.rowKey(window)))
        .isEqualTo(segment + "00" + time + "6b00000007");
    assertThat(hex.formatHex(windows.keyFirst(window)))
        .isEqualTo(segment + "016b" + time + "00000007");
    assertThat(hex.formatHex(sessions.rowKey(session)))
        .isEqualTo(segment + "00" + time + "00000000000000056b");
  }

  @Test
  void sessionsThatLieByKeyAreStillEmittedByTime() {
    try (Task task = new Task(folder, Map.of())) {
      SessionStore<Bytes, byte[]> store =
          task.open(VarveStores.sessionStore("store", Duration.ofDays(1)).get());
      store.put(new Windowed<>(Task.key("a"), new SessionWindow(1, 9)), Task.bytes("third"));
      store.put(new Windowed<>(Task.key("b"), new SessionWindow(3, 5)), Task.bytes("second"));
      store.put(new Windowed<>(Task.key("c"), new SessionWindow(2, 5)), Task.bytes("first"));

      assertThat(Task.valuesOf(store.findSessions(0, 9)))
          .containsExactly("first", "second", "third");
    }
  }

  static WindowBytesStoreSupplier windows(Segments.Order order, Duration retention) {
    return order == Segments.Order.KEY
        ? VarveStores.timestampedWindowStore("store", retention, Duration.ofSeconds(1), false)
        : Task.onClose(retention, order == Segments.Order.TIME_AND_KEY);
  }

  private static long blocksRead(WindowStore<Bytes, byte[]> store, Runnable read) {
    StoreCore core = ((BytesStore) store.readOnly(IsolationLevel.READ_UNCOMMITTED)).core;
    Stats before = core.open().stats();
    read.run();
    Stats after = core.open().stats();
    return after.cacheHits() + after.cacheMisses() - before.cacheHits() - before.cacheMisses();
  }
}

package dev.varve.streams;

import static dev.varve.streams.Task.CHANGELOG;
import static dev.varve.streams.Task.bytes;
import static dev.varve.streams.Task.key;
import static dev.varve.streams.Task.valuesOf;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.observe.Stats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys beyond the engine's limit of 64 KiB. */
class LongKeysTest {
  private static final int LIMIT = 64 << 10;

  @TempDir Path folder;

  private final RandomGenerator random = new SplittableRandom(1);

  @Test
  void theyKeepTheirPlaceAmongShortOnesThroughCommitsAndAborts() {
    NavigableMap<Bytes, String> model = new TreeMap<>();
    NavigableMap<Bytes, String> committed = new TreeMap<>();
    try (Task task = new Task(folder, Task.TRANSACTIONAL)) {
      KeyValueStore<Bytes, byte[]> store = task.open(VarveStores.keyValueStore("store").get());
      for (int step = 0; step < 600; step++) {
        Bytes key = randomKey();
        if (random.nextInt(3) == 0 && !model.isEmpty()) {
          key = requireNonNullElse(model.ceilingKey(key), key);
          store.delete(key);
          model.remove(key);
        } else {
          store.put(key, bytes("v" + step));
          model.put(key, "v" + step);
        }
        if (step % 10 == 0) {
          store.commit(Map.of(CHANGELOG, (long) step));
          committed = new TreeMap<>(model);
        } else if (step % 100 == 55) {
          store.close();
          store.init(task.context, store);
          model = new TreeMap<>(committed);
        }
        check(store, model);
        if (step % 10 == 9) {
          check(store.readOnly(IsolationLevel.READ_COMMITTED), committed);
        }
      }
      model.keySet().forEach(store::delete);
      store.commit(Map.of(CHANGELOG, 600L));
    }
    assertThat(entriesLeft()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void theirWindowsAreFoundRestoredAndDropped(Segments.Order order) {
    Bytes key = Bytes.wrap(new byte[1 << 20]);
    try (Task task = new Task(folder, Map.of())) {
      WindowStore<Bytes, byte[]> store =
          task.open(SegmentsTest.windows(order, Duration.ofMinutes(1)).get());
      store.put(key, bytes("first"), 1000);
      store.put(key("short"), bytes("short"), 1500);
      task.context.restore(
          "store",
          List.of(
              KeyValue.pair(
                  WindowKeySchema.toStoreKeyBinary(key, 2000, 0).get(), bytes("restored"))));

      assertThat(valuesOf(store.fetch(key, 0, 5000))).containsExactly("first", "restored");
      assertThat(valuesOf(store.backwardFetch(key, 0, 5000))).containsExactly("restored", "first");
      assertThat(valuesOf(store.fetch(null, key, 0, 5000))).containsExactly("first", "restored");
      store.put(key("short"), bytes("later"), 600_000);
    }
    assertThat(entriesLeft()).isZero();
  }

  @Test
  void aScanOfShortKeysDoesNotWalkDownALongOne() {
    byte[] huge = new byte[1 << 20];
    random.nextBytes(huge);
    huge[0] = 'm';
    try (Task task = new Task(folder, Map.of())) {
      KeyValueStore<Bytes, byte[]> store = task.open(VarveStores.keyValueStore("store").get());
      store.put(Bytes.wrap(huge), bytes("huge"));
      store.commit(Map.of(CHANGELOG, 1L));

      assertThat(valuesOf(store.range(key("a"), key("b")))).isEmpty();
      assertThat(valuesOf(store.reverseRange(key("x"), key("y")))).isEmpty();
      Stats stats = ((BytesStore) store).core.open().stats();
      assertThat(stats.cacheHits() + stats.cacheMisses()).isBetween(1L, 10L);
    }
  }

  private long entriesLeft() {
    try (Store raw = Store.open(folder.resolve("varve/store"))) {
      assertThat(raw.keyspaceNames()).contains("rows-long");
      return raw.keyspace("rows-long").scan(Range.all(), Stream::count);
    }
  }

  private void check(
      ReadOnlyKeyValueStore<Bytes, byte[]> store, NavigableMap<Bytes, String> model) {
    Bytes one = randomKey();
    Bytes other = requireNonNullElse(model.ceilingKey(randomKey()), one);
    Bytes from = one.compareTo(other) < 0 ? one : other;
    Bytes to = one.compareTo(other) < 0 ? other : one;
    assertThat(store.get(other))
        .isEqualTo(model.containsKey(other) ? bytes(model.get(other)) : null);
    switch (random.nextInt(4)) {
      case 0 -> assertRows(store.range(from, to), model.subMap(from, true, to, true));
      case 1 ->
          assertRows(store.reverseRange(from, to), model.subMap(from, true, to, true).reversed());
      case 2 -> assertRows(store.range(null, from), model.headMap(from, true));
      default -> assertRows(store.reverseRange(to, null), model.tailMap(to, true).reversed());
    }
  }

  private static void assertRows(
      KeyValueIterator<Bytes, byte[]> rows, Map<Bytes, String> expected) {
    try (rows) {
      expected.forEach((key, value) -> {
        KeyValue<Bytes, byte[]> row = rows.next();
        assertThat(row.value).isEqualTo(bytes(value));
        assertThat(row.key.equals(key)).isTrue();
      });
      assertThat(rows.hasNext()).isFalse();
    }
  }

  /** Keys that share most of their bytes, and end or differ around the edges of chunks. */
  private Bytes randomKey() {
    int[] edges = {1, LongKeys.CHUNK_BYTES, LIMIT, LIMIT + LongKeys.CHUNK_BYTES};
    byte[] key = new byte[edges[random.nextInt(4)] + random.nextInt(-1, 3)];
    Arrays.fill(key, (byte) (random.nextBoolean() ? 0 : -1));
    int at = edges[random.nextInt(4)] + random.nextInt(-1, 2);
    if (at < key.length) {
      key[at] = (byte) random.nextInt(-1, 2);
    }
    return Bytes.wrap(key);
  }
}

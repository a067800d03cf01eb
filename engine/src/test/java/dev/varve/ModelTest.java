package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.Variety;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random operations on real files and threads, checked against a {@code TreeMap}. */
class ModelTest {
  private static final int OPERATIONS = 2000;

  @TempDir Path directory;

  private Random random;
  private Options options;
  private Store store;
  private final List<NavigableMap<byte[], byte[]>> model = List.of(emptyMap(), emptyMap());
  private Snapshot snapshot;
  private NavigableMap<byte[], byte[]> snapshotModel;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void agreesWithATreeMap(long seed) {
    random = new Random(seed);
    options = optionsFor((int) seed);
    store = Store.open(directory, options);
    try {
      for (int i = 0; i < OPERATIONS; i++) {
        operate(random.nextInt(model.size()));
      }
      store.awaitCompaction();
      store.verify();
      assertThat(store.stats().levels()).anyMatch(level -> level.level() > 0);
      reopen();
      for (int space = 0; space < model.size(); space++) {
        assertThat(
                keyspace(space)
                    .<List<String>>scan(
                        Range.all(),
                        rows -> rows.map(row -> text(row.key(), row.value())).toList()))
            .isEqualTo(
                model.get(space).entrySet().stream()
                    .map(row -> text(row.getKey(), row.getValue()))
                    .toList());
      }
    } finally {
      store.close();
    }
  }

  private void operate(int space) {
    int dice = random.nextInt(1000);
    if (dice < 450) {
      byte[] key = key();
      byte[] value = value();
      keyspace(space).put(key, value);
      model.get(space).put(key, value);
    } else if (dice < 550) {
      byte[] key = key();
      keyspace(space).delete(key);
      model.get(space).remove(key);
    } else if (dice < 600) {
      writeBatch();
    } else if (dice < 850) {
      checkGet(keyspace(space), model.get(space));
    } else if (dice < 920) {
      checkCursor(keyspace(space), new TreeMap<>(model.get(space)));
    } else if (dice < 980 && snapshot != null) {
      checkGet(snapshot.view(keyspace(0)), snapshotModel);
      checkCursor(snapshot.view(keyspace(0)), snapshotModel);
    } else {
      maintain(space);
    }
  }

  private void maintain(int space) {
    switch (random.nextInt(8)) {
      case 0 -> reopen();
      case 1 -> keyspace(space).compact(Range.between(key(), key()));
      case 2 -> keyspace(space).compactRecent();
      case 3 -> store.flush();
      default -> {
        if (snapshot != null) {
          snapshot.close();
        }
        snapshot = store.snapshot();
        snapshotModel = new TreeMap<>(model.getFirst());
      }
    }
  }

  private void writeBatch() {
    Batch batch = new Batch();
    for (int i = random.nextInt(20); i > 0; i--) {
      int space = random.nextInt(model.size());
      byte[] key = key();
      if (random.nextInt(4) == 0) {
        batch.delete(keyspace(space), key);
        model.get(space).remove(key);
      } else {
        byte[] value = value();
        batch.put(keyspace(space), key, value);
        model.get(space).put(key, value);
      }
    }
    store.write(batch);
  }

  private void checkGet(View view, NavigableMap<byte[], byte[]> expected) {
    byte[] key = key();
    byte[] other = key();
    assertThat(view.get(key)).isEqualTo(expected.get(key));
    assertThat(view.contains(other)).isEqualTo(expected.containsKey(other));
    assertThat(view.getAll(List.of(key, other)))
        .containsExactly(expected.get(key), expected.get(other));
  }

  /** Walks at random while writes go on, which the cursor must not see. */
  private void checkCursor(View view, NavigableMap<byte[], byte[]> all) {
    byte[] start = random.nextBoolean() ? key() : new byte[0];
    byte[] limit = key();
    boolean bounded = random.nextBoolean();
    NavigableMap<byte[], byte[]> rows = new TreeMap<>(all.tailMap(start, true));
    if (bounded) {
      rows.tailMap(limit, true).clear();
    }
    List<byte[]> keys = new ArrayList<>(rows.keySet());
    try (Cursor cursor = view.cursor(bounded ? Range.between(start, limit) : Range.from(start))) {
      boolean forward = random.nextBoolean();
      int at = forward ? -1 : keys.size();
      for (int step = 0; step < 30; step++) {
        boolean found;
        if (random.nextInt(10) == 0) {
          byte[] target = key();
          at = forward ? rows.headMap(target, false).size() : rows.headMap(target, true).size() - 1;
          found = forward ? cursor.seek(target) : cursor.seekFloor(target);
        } else {
          at = Math.clamp(at + (forward ? 1 : -1), -1, keys.size());
          found = forward ? cursor.next() : cursor.previous();
        }
        if (random.nextInt(15) == 0) {
          writeBatch();
        }
        assertThat(found).isEqualTo(at >= 0 && at < keys.size());
        if (found) {
          assertThat(cursor.key()).isEqualTo(keys.get(at));
          assertThat(cursor.value()).isEqualTo(rows.get(keys.get(at)));
        }
        forward ^= random.nextInt(5) == 0;
      }
    }
  }

  /** Keys that are prefixes of each other, end in zeros, or share a long start. */
  private byte[] key() {
    int shape = random.nextInt(500);
    int shared = shape == 0 ? 65_530 : shape < 200 ? 0 : shape < 400 ? 7 : 50;
    byte[] key = new byte[shared + random.nextInt(6)];
    Arrays.fill(key, 0, shared, (byte) 'k');
    for (int i = shared; i < key.length; i++) {
      key[i] = (byte) (random.nextInt(4) - 1);
    }
    return key;
  }

  private byte[] value() {
    byte[] value =
        new byte[random.nextInt(400) == 0 ? random.nextInt(300_000) : random.nextInt(100)];
    random.nextBytes(value);
    Arrays.fill(value, 0, value.length / 2, (byte) 7);
    return value;
  }

  private void reopen() {
    store.close();
    snapshot = null;
    store = Store.open(directory, options);
  }

  private Keyspace keyspace(int space) {
    return store.keyspace("space" + space);
  }

  private static Options optionsFor(int seed) {
    Tuning tiny =
        Tuning.defaults()
            .withWriteBufferBytes(seed % 2 == 0 ? 4 << 10 : 64 << 10)
            .withTableBytes(seed % 4 == 0 ? 1 << 10 : 64 << 10)
            .withBlockBytes(seed % 4 == 1 ? 64 : 512)
            .withFilterBitsPerKey(seed == 5 ? 0 : 10);
    Variety variety = new Variety(new Random(seed));
    return Options.defaults()
        .withBudget(Budget.ofBytes(16 << 20).withThreads(1 + seed % 2))
        .withTuning(variety.vary(tiny))
        .withKeyspace("space1", variety.keyspace(32, 80))
        .withReadMode(List.of(ReadMode.values()).get(seed % 3))
        .withKeyspace(
            "space0",
            KeyspaceOptions.defaults()
                .withCompression(List.of(Compression.values()).get(seed / 2 % 3)));
  }

  private static NavigableMap<byte[], byte[]> emptyMap() {
    return new TreeMap<>(Arrays::compareUnsigned);
  }

  private static String text(byte[] key, byte[] value) {
    return HexFormat.of().formatHex(key) + "=" + HexFormat.of().formatHex(value);
  }
}

package dev.varve.simulation;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Checkpoint;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.Seeds;
import dev.varve.testing.TinyStores;
import dev.varve.testing.Variety;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shards of any shape, joined, read as their ranges did and go on as one store. */
@TinyStores
class CombineTest {
  private static final int KEYS = 300;
  private static final List<String> KEYSPACES = List.of("a", "b");

  @TempDir Path folder;

  @Test
  void theWholeHasTheRowsOfItsParts() {
    Seeds.forEach(25, 0.01, seed -> play(new SplittableRandom(seed), folder.resolve("" + seed)));
  }

  @Test
  void aTableWithinItsRangeIsLinked() throws IOException {
    try (Store low = Store.open(folder.resolve("low"));
        Store high = Store.inMemory()) {
      low.keyspace("a").put(key(1), key(1));
      high.keyspace("b").put(key(2), key(2));
      Path original = low.checkpoint(folder.resolve("checkpoint")).immutableFiles().getFirst();
      Checkpoint both =
          Store.combine(
              Map.of(low, Range.until(key(2)), high, Range.from(key(2))), folder.resolve("both"));
      assertThat(both.immutableFiles()).hasSize(2);
      assertThat(Files.isSameFile(both.immutableFiles().getFirst(), original)).isTrue();
    }
  }

  @Test
  void whatCannotBeJoinedIsRefusedAndLeavesNothing() {
    Path target = folder.resolve("target");
    try (Store sums = Store.open(folder.resolve("sums"));
        Store lists = Store.inMemory()) {
      sums.keyspace("a", KeyspaceOptions.defaults().withMerger(Merger.longSum())).add(key(1), 1);
      lists.keyspace("a", KeyspaceOptions.defaults().withMerger(Merger.append()));
      try (Store reader = Store.open(folder.resolve("sums"), Options.defaults().readOnly())) {
        Map.<String, Map<Store, Range>>of(
                "no store", Map.of(),
                "ranges", Map.of(sums, Range.until(key(3)), lists, Range.from(key(2))),
                "merger", Map.of(sums, Range.until(key(2)), lists, Range.from(key(2))),
                "not flushed", Map.of(reader, Range.all()))
            .forEach((cause, parts) -> {
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> Store.combine(parts, target))
                  .withMessageContaining(cause);
              assertThat(target).doesNotExist();
            });
      }
    }
  }

  private static void play(SplittableRandom random, Path root) {
    Map<Store, Range> parts = new LinkedHashMap<>();
    try (Store model = Store.inMemory(optionsOf(random))) {
      for (int start = 0, end; start < KEYS; start = end + random.nextInt(10)) {
        end = start + random.nextInt(1, KEYS);
        Store shard = Store.open(root.resolve("shard" + start), optionsOf(random));
        Range range = Range.between(key(start), key(end));
        parts.put(shard, range);
        boolean isStrict = random.nextBoolean();
        write(random.split(), isStrict ? start : 0, isStrict ? end : KEYS, shard);
        for (String name : KEYSPACES) {
          for (Entry row : shard.keyspace(name).scan(range, Stream::toList)) {
            model.keyspace(name).put(row.key(), row.value());
          }
        }
      }
      Path whole = Store.combine(parts, root.resolve("whole")).directory();
      parts.keySet().forEach(Store::close);
      try (Store store = Store.open(whole, optionsOf(random))) {
        store.verify();
        assertThat(rowsOf(store)).isEqualTo(rowsOf(model));
        long seed = random.nextLong();
        write(new SplittableRandom(seed), 0, KEYS, store);
        write(new SplittableRandom(seed), 0, KEYS, model);
        store.awaitCompaction();
        assertThat(rowsOf(store)).isEqualTo(rowsOf(model));
        KEYSPACES.forEach(name -> store.keyspace(name).compact(Range.all()));
        assertThat(rowsOf(store)).isEqualTo(rowsOf(model));
      }
    }
  }

  private static Options optionsOf(SplittableRandom random) {
    Options options =
        Options.defaults()
            .withoutLog()
            .withTuning(Tuning.defaults().withBlockBytes(1024).withTableBytes(4096));
    for (String name : KEYSPACES) {
      options =
          options.withKeyspace(
              name, new Variety(random).keyspace(100, 1 << 20).withMerger(Merger.append()));
    }
    return options;
  }

  private static void write(SplittableRandom random, int start, int end, Store store) {
    for (int left = random.nextInt(800); left > 0; left--) {
      Keyspace keyspace = store.keyspace(KEYSPACES.get(random.nextInt(2)));
      int key = random.nextInt(start, end);
      byte[] value = new byte[random.nextInt(200) == 0 ? 40_000 : random.nextInt(200)];
      random.nextBytes(value);
      switch (random.nextInt(100)) {
        case 0 -> store.flush();
        case 1 -> keyspace.deleteRange(Range.between(key(key), key(Math.min(end, key + 40))));
        case 2, 3, 4, 5 -> keyspace.delete(key(key));
        case 6, 7 -> keyspace.put(key(key), value, Instant.EPOCH);
        default -> {
          if (random.nextBoolean()) {
            keyspace.put(key(key), value);
          } else {
            keyspace.merge(key(key), value);
          }
        }
      }
    }
  }

  private static List<List<Entry>> rowsOf(Store store) {
    return KEYSPACES.stream()
        .map(name -> store.keyspace(name).scan(Range.all(), Stream::toList))
        .toList();
  }
}

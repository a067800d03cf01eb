package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentsTest {
  private static final long RETENTION_MS = 200_000;

  @TempDir Path folder;

  /** Keys that are prefixes of each other, with bytes below and above those of a time. */
  @Test
  void anyRangeOfWindowsHasTheRowsOfAModel() {
    RandomGenerator random = new SplittableRandom(1);
    Supplier<Bytes> keys =
        () -> {
          byte[] key = new byte[random.nextInt(4)];
          for (int i = 0; i < key.length; i++) {
            key[i] = (byte) List.of(0, 1, 255).get(random.nextInt(3)).intValue();
          }
          return Bytes.wrap(key);
        };
    record Row(Bytes key, long time) {}
    Set<Row> model = new HashSet<>();
    try (Task task = new Task(folder, Map.of())) {
      WindowStore<Bytes, byte[]> store =
          task.open(
              VarveStores.windowStore(
                      "store", Duration.ofMillis(RETENTION_MS), Duration.ofMillis(1), false)
                  .get());
      for (long now = 0; now < 1_000_000; now += 500) {
        Row row = new Row(keys.get(), now);
        store.put(row.key(), new byte[0], now);
        model.add(row);
        model.removeIf(it -> it.time() <= row.time() - RETENTION_MS);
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
}

package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.BulkWriter;
import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.View;
import dev.varve.observe.Stats;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.spi.Merger;
import dev.varve.testing.Rows;
import dev.varve.testing.Seeds;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads of 40 MB of rows in a budget of 16 MiB. A block has 19 of them. */
class CrowdedCacheTest extends Scenario {
  private static final int COUNT = 100_000;
  private static final int VALUE_BYTES = 400;

  /** One row of every block is hot: a twentieth of the data. */
  private static final int STRIDE = 20;

  private final Options small = options.withBudget(Budget.ofBytes(16 * Scale.MIB)).withClock(clock);

  @Test
  void scatteredHotRowsStayCachedForSingleAndBatchedGets() {
    crowd(small);
    for (int round = 0; round < 4; round++) {
      getHotRows(round);
    }

    assertThat(growthOf(Stats::cacheMisses, () -> getHotRows(5))).isLessThan(COUNT / STRIDE / 20);
    List<byte[]> batch = IntStream.range(0, 500).mapToObj(it -> key(7L * it * STRIDE)).toList();
    assertThat(growthOf(Stats::concurrentReads, () -> rows.getAll(batch))).isLessThan(25);
  }

  @Test
  void getsInOrderReadEachBlockAboutOnce() {
    crowd(small);

    long misses =
        growthOf(Stats::cacheMisses, () -> IntStream.range(0, COUNT).forEach(this::check));

    assertThat(misses).isLessThan(COUNT / 19 * 5 / 4);
  }

  @Test
  void burstsOfNeighbouringGetsReadTheirBlockOnce() {
    crowd(small);
    int bursts = 3000;

    long misses =
        growthOf(
            Stats::cacheMisses,
            () ->
                new SplittableRandom(1)
                    .ints(bursts, 0, COUNT / 19)
                    .forEach(
                        block -> IntStream.of(8, 6, 9, 7).forEach(row -> check(block * 19 + row))));

    assertThat(misses).isLessThan(bursts);
  }

  @Test
  void aDenseHotRangeIsCachedByBlocksAndNotRowByRow() {
    crowd(small);
    int hot = COUNT / 20;

    long misses =
        growthOf(
            Stats::cacheMisses,
            () -> new SplittableRandom(1).ints(10L * hot, 0, hot).forEach(this::check));

    assertThat(misses).isLessThan(hot / 3);
  }

  @Test
  void aCachedRowNeverHidesALaterWriteOrShowsOneTooEarly() {
    crowd(small.withKeyspace(ROWS, KeyspaceOptions.defaults().withMerger(Merger.append())));
    Map<Integer, byte[]> changed = new HashMap<>();
    Seeds.forEach(
        2,
        0.02,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          for (int round = 0; round < 6; round++) {
            Map<Integer, byte[]> before = new HashMap<>(changed);
            try (Snapshot snapshot = store.snapshot()) {
              change(random, changed);
              switch (random.nextInt(4)) {
                case 0 -> {}
                case 1 -> rows.compact(Range.between(key(0), key(random.nextInt(COUNT / 4))));
                default -> store.flush();
              }
              for (int pass = 0; pass < 2; pass++) {
                checkHotRows(rows, changed, random);
                checkHotRows(snapshot.view(rows), before, random);
              }
            }
          }
        });
  }

  @Test
  void aCachedRowExpiresOnTime() {
    crowd(small);
    Instant soon = clock.soon();
    for (int row = 0; row < COUNT; row += STRIDE) {
      rows.put(key(row), value(row, 1, VALUE_BYTES), soon);
    }
    rows.compact(Range.all());
    getHotRows(0);
    getHotRows(1);

    try (Snapshot before = store.snapshot()) {
      clock.set(soon.plus(Duration.ofMillis(1)));
      for (int row = 0; row < COUNT; row += STRIDE) {
        assertThat(rows.get(key(row))).isNull();
        assertThat(before.view(rows).get(key(row))).isNotNull();
      }
    }
  }

  @Test
  void readersSeeWholeRowsWhileThoseAreEvictedAndRewritten() {
    crowd(small);
    CompletableFuture<?>[] readers = new CompletableFuture<?>[3];
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () ->
                writeEach(
                    COUNT,
                    (batch, row) -> batch.put(rows, key(row), value(row, 2, 300 + row % 64))),
            Thread.ofPlatform()::start);
    Arrays.setAll(
        readers,
        seed ->
            CompletableFuture.runAsync(
                () -> {
                  SplittableRandom random = new SplittableRandom(seed);
                  long[] seen = new long[COUNT];
                  for (int gets = 0; gets < COUNT || !writer.isDone(); gets++) {
                    int row = random.nextInt(1 << random.nextInt(17)) * 7 % COUNT;
                    long version = Rows.versionOf(row, rows.get(key(row)));
                    assertThat(version).isGreaterThanOrEqualTo(seen[row]);
                    seen[row] = version;
                  }
                },
                Thread.ofPlatform()::start));

    CompletableFuture.allOf(readers).join();
    writer.join();
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 100_000})
  void valuesApartFromTheirKeysAreReadOnce(int valueBytes) {
    int count = 2_000_000 / valueBytes;
    KeyspaceOptions zstd = KeyspaceOptions.defaults().withCompression(Compression.ZSTD);
    open(small.withKeyspace(ROWS, valueBytes < 1000 ? zstd.withValueSeparation(64) : zstd));
    fill(count, valueBytes);
    store.flush();
    assertThat(growthOf(Stats::cacheMisses, () -> Rows.versions(rows))).isGreaterThan(count);

    assertThat(growthOf(Stats::cacheMisses, () -> IntStream.range(0, count).forEach(this::check)))
        .isLessThan(1 + count / 100);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSeekReadsItsRunsFromTheDeviceTogether(boolean forward) {
    KeyspaceOptions tiered = KeyspaceOptions.defaults().withLayout(Layout.parse("T32,L2"));
    crowd(small.withReadMode(ReadMode.DIRECT).withKeyspace(ROWS, tiered));
    rows.getAll(IntStream.range(0, 100).mapToObj(it -> key(1000L * it)).toList());
    Assumptions.assumeTrue(store.stats().concurrentReads() > 0, "The system allows io_uring");
    for (int run = 0; run < 3; run++) {
      for (int row = run; row < COUNT; row += 20) {
        rows.put(key(row), value(row, 2, VALUE_BYTES));
      }
      store.flush();
    }

    long together =
        growthOf(
            Stats::concurrentReads,
            () -> {
              for (int start = 100; start < COUNT; start += 1000) {
                try (Cursor cursor = rows.cursor(Range.all())) {
                  boolean onRow = forward ? cursor.seek(key(start)) : cursor.seekFloor(key(start));
                  for (int step = 0; step < 30; step++) {
                    int row = forward ? start + step : start - step;
                    assertThat(onRow).isTrue();
                    assertThat(Rows.versionOf(row, cursor.value())).isEqualTo(row % 20 < 3 ? 2 : 1);
                    onRow = forward ? cursor.next() : cursor.previous();
                  }
                }
              }
            });

    assertThat(together).isGreaterThan(3 * COUNT / 1000);
  }

  /** Loads the rows, and fills the cache. */
  private void crowd(Options chosen) {
    open(chosen);
    fill(COUNT, VALUE_BYTES);
    rows.compact(Range.all());
    assertThat(count(rows, Range.all())).isEqualTo(COUNT);
  }

  private void getHotRows(int seed) {
    int hot = COUNT / STRIDE;
    // Steps of a prime visit each once, in no order.
    IntStream.range(0, hot).forEach(it -> check((int) ((it + seed) * 1987L % hot) * STRIDE));
  }

  private void check(int row) {
    assertThat(Rows.versionOf(row, rows.get(key(row)))).isEqualTo(1);
  }

  /** Every kind of write, to hot rows. A null value is a row that has gone. */
  private void change(SplittableRandom random, Map<Integer, byte[]> changed) {
    for (int write = 0; write < 200; write++) {
      int row = random.nextInt(COUNT / STRIDE / 4) * STRIDE;
      byte[] value = value(row, random.nextLong(), random.nextInt(3000));
      byte[] old = changed.getOrDefault(row, value(row, 1, VALUE_BYTES));
      switch (random.nextInt(100) == 0 ? -1 : random.nextInt(write % 50 == 0 ? 4 : 3)) {
        case 0 -> rows.put(key(row), value);
        case 1 -> {
          rows.delete(key(row));
          value = null;
        }
        case 2 -> {
          rows.merge(key(row), value);
          value =
              old == null
                  ? value
                  : ByteBuffer.allocate(old.length + value.length).put(old).put(value).array();
        }
        case 3 -> {
          rows.deleteRange(Range.between(key(row), key(row + 1)));
          value = null;
        }
        default -> {
          try (BulkWriter bulk = BulkWriter.create(folder.resolve("bulk" + random.nextLong()))) {
            bulk.put(key(row), value);
            rows.ingest(bulk.finish());
          }
        }
      }
      changed.put(row, value);
    }
  }

  private static void checkHotRows(
      View view, Map<Integer, byte[]> changed, SplittableRandom random) {
    MemorySegment into = MemorySegment.ofArray(new byte[1 << 16]);
    random
        .ints(COUNT / STRIDE / 4, 0, COUNT / STRIDE / 4)
        .forEach(hot -> {
          int row = hot * STRIDE;
          byte[] expected = changed.getOrDefault(row, value(row, 1, VALUE_BYTES));
          assertThat(view.get(key(row))).isEqualTo(expected);
          int length = view.get(MemorySegment.ofArray(key(row)), into);
          assertThat(length < 0 ? null : into.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE))
              .isEqualTo(expected);
        });
  }
}

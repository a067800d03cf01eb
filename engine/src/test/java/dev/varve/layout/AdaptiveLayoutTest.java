package dev.varve.layout;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.observe.LevelStats;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The default layout merges the runs that seeks keep paying for, and no others. */
class AdaptiveLayoutTest {
  private static final int COUNT = 10_000;
  private static final Tuning SMALL =
      Tuning.defaults().withWriteBufferBytes(32 << 10).withTableBytes(32 << 10);

  private final SplittableRandom random = new SplittableRandom(1);

  @TempDir Path folder;
  private Store store;
  private Keyspace rows;

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void seeksBringTheKeyspaceIntoOneRunAndThenCostNoMoreWriting() {
    load(KeyspaceOptions.defaults());

    seek(60_000, COUNT);
    long written = store.stats().compactionBytesWritten();
    seek(20_000, COUNT);

    assertThat(runs()).isEqualTo(1);
    assertThat(store.stats().compactionBytesWritten()).isEqualTo(written);
    assertThat(Rows.versions(rows)).hasSize(COUNT);
  }

  @Test
  void aFewSeeksAndManyGetsChangeNothing() {
    load(KeyspaceOptions.defaults());

    assertThat(
            writtenDuring(() -> {
              seek(20, COUNT);
              random.ints(50_000, 0, COUNT).forEach(row -> rows.get(key(row)));
            }))
        .isZero();
  }

  @Test
  void onlyTheKeysThatAreSoughtAreRewritten() {
    load(KeyspaceOptions.defaults());

    long written = writtenDuring(() -> seek(60_000, COUNT / 50));

    long lastLevelBytes = store.stats().levels().getLast().bytes();
    assertThat(written).isBetween(1L, lastLevelBytes / 2);
  }

  @Test
  void aLayoutThatIsNamedStaysAsItIs() {
    load(KeyspaceOptions.defaults().withLayout(Layout.hybrid()));

    assertThat(writtenDuring(() -> seek(60_000, COUNT))).isZero();
  }

  @Test
  void besideSteadyWritesTheMergesKeepToTheirShare() {
    load(KeyspaceOptions.defaults());
    long size = store.stats().levels().stream().mapToLong(LevelStats::bytes).sum();

    long written =
        writtenDuring(() -> {
          for (int round = 0; round < 12; round++) {
            overwrite(20);
            seek(20_000, COUNT);
          }
        });

    // Unbounded, each round would rewrite all of it.
    assertThat(written).isBetween(size, 2 * size + 4 * store.stats().flushBytesWritten());
    assertThat(written).isLessThan(9 * size);
  }

  @Test
  void compactRecentLeavesALargeLastLevelAlone() {
    store = Store.open(folder);
    rows = store.keyspace("k");
    for (int row = 0; row < COUNT; row++) {
      rows.put(key(row), value(row, 0, 200));
    }
    rows.compact(Range.all());
    overwrite(200);
    overwrite(200);

    long written = writtenDuring(rows::compactRecent);

    assertThat(store.stats().levels()).extracting(LevelStats::level).containsExactly(14, 15);
    assertThat(written).isBetween(1L, store.stats().levels().getLast().bytes() / 8);
    assertThat(Rows.versions(rows)).hasSize(COUNT);
  }

  @Test
  void itsTextFormReadsBack() {
    load(KeyspaceOptions.defaults());

    assertThat(Layout.parse(KeyspaceOptions.defaults().layout().toString()))
        .isEqualTo(Layout.adaptive())
        .isNotEqualTo(Layout.hybrid());
  }

  private void load(KeyspaceOptions options) {
    store = Store.open(folder, Options.defaults().withTuning(SMALL).withKeyspace("k", options));
    rows = store.keyspace("k");
    put(IntStream.range(0, COUNT).toArray(), 0);
    do {
      overwrite(300);
    } while (runs() < 4);
  }

  private void overwrite(int count) {
    put(random.ints(count, 0, COUNT).toArray(), 1);
  }

  /** Flushes before the memtable fills, so that the tree's shape does not depend on timing. */
  private void put(int[] numbers, int version) {
    for (int done = 1; done <= numbers.length; done++) {
      rows.put(key(numbers[done - 1]), value(numbers[done - 1], version, 200));
      if (done % 100 == 0 || done == numbers.length) {
        store.flush();
        store.awaitCompaction();
      }
    }
  }

  /** Seeks to keys below a number. The merges keep up, whatever the speed of the machine. */
  private void seek(int count, int below) {
    for (int done = 0; done < count; done++) {
      int row = random.nextInt(below);
      try (Cursor cursor = rows.cursor(Range.all())) {
        assertThat(cursor.seek(key(row))).isTrue();
        Rows.versionOf(row, cursor.value());
      }
      if (done % 500 == 0) {
        store.awaitCompaction();
      }
    }
    store.awaitCompaction();
  }

  private long writtenDuring(Runnable work) {
    long before = store.stats().compactionBytesWritten();
    work.run();
    store.awaitCompaction();
    return store.stats().compactionBytesWritten() - before;
  }

  private int runs() {
    return store.stats().levels().stream().mapToInt(LevelStats::runs).sum();
  }
}

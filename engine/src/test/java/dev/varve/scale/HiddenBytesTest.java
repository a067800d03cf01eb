package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Space returns by the bytes that are hidden, however few the writes that hide them. */
class HiddenBytesTest {
  private static final int SMALL_ROWS = 20_000;
  private static final int LARGE_ROWS = 40;

  private final SteppedScheduler scheduler = new SteppedScheduler(1);

  enum Hiding {
    DELETES,
    SHORTER_VALUES,
    RANGE_DELETES,

    /** Compaction has put both versions into one table. */
    DELETES_UNDER_A_SNAPSHOT
  }

  @ParameterizedTest
  @CsvSource({
    "DELETES, false",
    "DELETES, true",
    "SHORTER_VALUES, false",
    "RANGE_DELETES, false",
    "SHORTER_VALUES, true",
    "DELETES_UNDER_A_SNAPSHOT, false"
  })
  void itShowsAndThenReturns(Hiding hiding, boolean separates) {
    try (Store store = filled(separates)) {
      Keyspace rows = store.keyspace("rows");
      long before = store.stats().diskBytes();
      assertThat(store.stats().spaceAmplification()).isCloseTo(1, within(0.01));
      try (Snapshot _ = store.snapshot()) {
        hideLargeRows(rows, hiding);
        store.flush();
        if (hiding == Hiding.DELETES_UNDER_A_SNAPSHOT) {
          rows.compact(Range.all());
        }
        store.awaitCompaction();
        assertThat(store.stats().spaceAmplification()).isGreaterThan(8);
      }
      store.awaitCompaction();
      assertThat(store.stats().diskBytes()).isLessThan(before / 8);
      assertThat(store.stats().spaceAmplification()).isLessThan(1.4);
      assertThat(Rows.versions(rows))
          .hasSize(SMALL_ROWS + (hiding == Hiding.SHORTER_VALUES ? LARGE_ROWS : 0));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DELETES", "RANGE_DELETES", "SHORTER_VALUES"})
  void anIdleStoreNeedsNoFlush(Hiding hiding) {
    try (Store store = filled(false)) {
      long before = store.stats().diskBytes();
      hideLargeRows(store.keyspace("rows"), hiding);
      passSeconds();
      assertThat(store.stats().diskBytes()).isLessThan(before / 8);
    }
  }

  @Test
  void deletesOfSmallRowsAmongLargeOnesCostNoCompaction() {
    try (Store store = filled(false)) {
      long before = store.stats().compactionBytesWritten();
      LongStream.range(0, 200).forEach(row -> store.keyspace("rows").delete(key(200 * row)));
      passSeconds();
      assertThat(store.stats().memtableBytes()).isPositive();
      store.flush();
      store.awaitCompaction();
      assertThat(store.stats().compactionBytesWritten()).isEqualTo(before);
    }
  }

  private void passSeconds() {
    for (int second = 0; second < 4; second++) {
      scheduler.advance(Duration.ofSeconds(1));
      scheduler.runUntilIdle();
    }
  }

  private static void hideLargeRows(Keyspace rows, Hiding hiding) {
    for (long number : largeRows()) {
      if (hiding == Hiding.SHORTER_VALUES) {
        rows.put(key(number), value(number, 2, 20));
      } else if (hiding == Hiding.RANGE_DELETES) {
        rows.deleteRange(Range.through(key(number), key(number)));
      } else {
        rows.delete(key(number));
      }
    }
  }

  private static long[] largeRows() {
    return LongStream.range(0, LARGE_ROWS)
        .map(it -> it * 2 * SMALL_ROWS / LARGE_ROWS + 1)
        .toArray();
  }

  private Store filled(boolean separates) {
    KeyspaceOptions keyspace =
        separates
            ? KeyspaceOptions.defaults().withValueSeparation(1000)
            : KeyspaceOptions.defaults();
    Store store =
        Seams.open(
            Path.of("/store"),
            Options.defaults().withBudget(Budget.ofBytes(16 << 20)).withKeyspace("rows", keyspace),
            new Environment(
                new SimulatedFileSystem(1), Platform.allocator(), _ -> scheduler, scheduler, 1024));
    Keyspace rows = store.keyspace("rows");
    LongStream.range(0, SMALL_ROWS).forEach(row -> rows.put(key(2 * row), value(2 * row, 1, 20)));
    LongStream.of(largeRows()).forEach(number -> rows.put(key(number), value(number, 1, 500_000)));
    rows.compact(Range.all());
    store.awaitCompaction();
    return store;
  }
}

package dev.varve.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.Interceptor.Outcome;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cursors over rows that are not cached. Each row has a block to itself. */
class LongScanTest {
  private static final int ROWS = 200;
  private static final int VALUE_BYTES = 5000;

  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  private final TightBudget budget = new TightBudget(files);
  private final AtomicInteger reads = new AtomicInteger();
  private Store store;
  private Keyspace rows;

  @BeforeEach
  void fill() {
    store =
        budget.open(
            Path.of("/store"),
            Options.defaults()
                .withoutLog()
                .withReadMode(ReadMode.DIRECT)
                .withKeyspace(
                    "rows", KeyspaceOptions.defaults().withCompression(Compression.NONE)));
    rows = store.keyspace("rows");
    for (int row = 0; row < ROWS; row++) {
      rows.put(Rows.key(row), Rows.value(row, 1, VALUE_BYTES));
    }
    store.flush();
    store.awaitCompaction();
  }

  @AfterEach
  void nothingIsLeft() {
    store.close();
    files.assertClean();
    budget.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void blocksAreReadTogetherAndLoadedOnce(boolean forward) {
    files.setInterceptor(operation -> {
      reads.addAndGet(operation.kind() == Operation.Kind.READ ? 1 : 0);
      return Outcome.PROCEED;
    });

    try (Cursor cursor = rows.cursor(Range.all())) {
      checkSteps(cursor, forward, ROWS);
    }

    assertThat(reads.get()).isLessThan(ROWS / 4);
    assertThat(store.stats().cacheMisses()).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShortRangeReadsNothingAhead(boolean forward) {
    try (Cursor cursor = rows.cursor(Range.all())) {
      checkSteps(cursor, forward, 2);
    }

    assertThat(store.stats().cacheMisses()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 21, 22})
  void damageFailsOnlyTheStepThatReachesIt(int damagedRow) {
    Path table =
        Collections.max(
            files.disk().files(), Comparator.comparingInt(file -> files.disk().read(file).length));
    files.disk().flipBit(table, (damagedRow + 1L) * VALUE_BYTES, 0);

    try (Cursor cursor = rows.cursor(Range.all())) {
      checkSteps(cursor, true, damagedRow);
      assertThatThrownBy(cursor::next)
          .isInstanceOf(CorruptionException.class)
          .hasMessageContainingAll(table.toString(), "checksum");
    }
  }

  @Test
  void aFailedReadAheadLeavesEachBlockToItsOwnRead() {
    files.setInterceptor(operation -> {
      boolean isAhead =
          operation.kind() == Operation.Kind.READ && operation.bytes() > 3 * VALUE_BYTES;
      reads.addAndGet(isAhead ? 1 : 0);
      return isAhead ? Outcome.FAIL_BEFORE : Outcome.PROCEED;
    });

    try (Cursor cursor = rows.cursor(Range.all())) {
      checkSteps(cursor, true, ROWS);
    }

    assertThat(reads).hasPositiveValue();
  }

  @Test
  void cursorsThatEvictEachOthersBlocksReadLessFarAhead() {
    int cursors = 160;
    int steps = 100;
    for (int row = ROWS; row < cursors * steps; row++) {
      rows.put(Rows.key(row), Rows.value(row, 1, VALUE_BYTES));
    }
    rows.compact(Range.all());
    List<Cursor> open =
        IntStream.range(0, cursors)
            .mapToObj(it -> rows.cursor(Range.from(Rows.key((long) it * steps))))
            .toList();

    for (int step = 0; step < steps; step++) {
      open.forEach(cursor -> assertThat(cursor.next()).isTrue());
    }

    open.forEach(Cursor::close);
    assertThat(store.stats().cacheMisses()).isLessThan(2L * cursors * steps);
  }

  private static void checkSteps(Cursor cursor, boolean forward, int steps) {
    for (int step = 0; step < steps; step++) {
      assertThat(forward ? cursor.next() : cursor.previous()).isTrue();
      assertThat(cursor.value())
          .isEqualTo(Rows.value(forward ? step : ROWS - 1 - step, 1, VALUE_BYTES));
    }
  }
}

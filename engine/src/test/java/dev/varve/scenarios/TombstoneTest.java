package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.observe.LevelStats;
import dev.varve.testing.Crowd;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Deleted keys do not slow the reads that come after them. */
class TombstoneTest extends Scenario {
  private final int count = Scale.of(20_000, 1_000_000);

  /** Keeps the snapshot from being collected as abandoned. */
  private Snapshot held;

  @AfterEach
  void releaseSnapshot() {
    if (held != null) {
      held.close();
    }
  }

  /** Where the rows are, and whether compaction may remove them once they are deleted. */
  enum Setting {
    MEMTABLE,
    TABLES,
    TABLES_UNDER_A_SNAPSHOT
  }

  @ParameterizedTest
  @EnumSource
  void aQueueCostsNoMoreAtItsEnd(Setting setting) {
    drain(setting, Cursor::next);
  }

  @ParameterizedTest
  @EnumSource
  void aStackCostsNoMoreAtItsEnd(Setting setting) {
    drain(setting, Cursor::previous);
  }

  @Test
  void aQueueStaysCheapWhileProducersAppend() throws InterruptedException {
    open(options);
    AtomicLong produced = new AtomicLong();
    AtomicLong consumed = new AtomicLong();
    Semaphore waiting = new Semaphore(0);

    new Crowd(1)
        .repeat(
            1,
            count,
            _ -> {
              rows.put(key(produced.getAndIncrement()), bytes("job"));
              waiting.release();
            })
        .repeat(
            1,
            count,
            _ -> {
              waiting.acquire();
              assertThat(take(Cursor::next)).isEqualTo(consumed.getAndIncrement());
            })
        .run();

    double skipped = (double) store.stats().skippedKeys() / count;
    Scale.report("A queue with a producer: %.1f keys skipped per take", skipped);
    assertThat(skipped).isLessThan(100);
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyPrefixAmongTombstonesCostsAboutOneGet(Setting setting) {
    byte[] prefix = key(count / 2);
    prepare(setting);
    writeEach(count, (batch, row) -> batch.delete(rows, key(row)));
    byte[] empty = Arrays.copyOf(prefix, prefix.length + 1);
    if (setting != Setting.MEMTABLE) {
      store.flush();
    }
    int runs = store.stats().levels().stream().mapToInt(LevelStats::runs).sum();

    for (Predicate<Cursor> step : List.<Predicate<Cursor>>of(Cursor::next, Cursor::previous)) {
      long cost =
          growthOf(
              stats -> stats.skippedKeys() + blocksRead(stats),
              () -> {
                try (Cursor cursor = rows.cursor(Range.prefix(empty))) {
                  assertThat(step.test(cursor)).isFalse();
                }
              });
      Scale.report("An empty prefix, %s: %d blocks and keys in %d runs", setting, cost, runs);
      assertThat(cost).isLessThanOrEqualTo(2L * runs);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aScanJumpsARangeDelete(Setting setting) {
    prepare(setting);
    rows.deleteRange(Range.between(key(1), key(count - 1)));
    if (setting == Setting.MEMTABLE) {
      // Among rows of the delete's own memtable, the first scan has to find the gap.
      assertThat(count(rows, Range.all())).isEqualTo(2);
    }

    long cost =
        growthOf(
            stats -> stats.skippedKeys() + blocksRead(stats),
            () -> assertThat(versions(rows)).containsOnlyKeys(0L, count - 1L));

    assertThat(cost).isLessThan(50);
  }

  private void prepare(Setting setting) {
    open(setting == Setting.MEMTABLE ? options : withBuffersOf(Scale.of(256 << 10, 16 << 20)));
    fill(count, 20);
    if (setting != Setting.MEMTABLE) {
      store.flush();
    }
    if (setting == Setting.TABLES_UNDER_A_SNAPSHOT) {
      held = store.snapshot();
    }
  }

  private void drain(Setting setting, Predicate<Cursor> toEnd) {
    prepare(setting);
    int tenth = count / 10;
    long[] costs = new long[10];
    Arrays.setAll(
        costs,
        _ ->
            tenth
                + growthOf(
                    stats -> stats.skippedKeys() + blocksRead(stats),
                    () -> IntStream.range(0, tenth).forEach(_ -> take(toEnd))));

    Scale.report(
        "Draining, %s: %.1f keys and blocks per take at first, %.1f at last",
        setting, (double) costs[0] / tenth, (double) costs[9] / tenth);
    assertThat(costs[9]).isLessThanOrEqualTo(3 * costs[0]);
    assertThat(costs[0]).as("the first tenth is cheap too").isLessThan(40L * tenth);
    assertThat(versions(rows)).isEmpty();
  }

  private long take(Predicate<Cursor> toEnd) {
    try (Cursor cursor = rows.cursor(Range.all())) {
      assertThat(toEnd.test(cursor)).isTrue();
      rows.delete(cursor.key());
      return numberOf(cursor.key());
    }
  }
}

package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Transaction;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The store's figures, against what the test did and what is on disk. */
class StatsTest extends Scenario {
  private static final int COUNT = 10_000;
  private static final long USER_BYTES = COUNT * (Long.BYTES + 100L);

  @Test
  void bytesAreFollowedFromTheLogToTheLastLevel() {
    open(options);
    Stats atFirst = store.stats();
    fill(COUNT, 100);
    Stats logged = store.stats();
    assertThat(atFirst.userBytesWritten()).as("a reading does not change").isZero();
    assertThat(logged.userBytesWritten()).isEqualTo(USER_BYTES);
    assertThat(logged.logBytesWritten()).isBetween(USER_BYTES, USER_BYTES * 11 / 10);
    assertThat(logged.diskBytes()).isCloseTo(logged.logBytesWritten(), withinPercentage(1));
    assertThat(logged.memtableBytes()).isBetween(USER_BYTES, logged.memoryBytes());

    store.flush();
    long firstBytes = tableBytes();
    assertThat(store.stats().flushBytesWritten()).isEqualTo(firstBytes);
    assertThat(store.stats().memtableBytes()).isZero();

    rows.compact(Range.all());
    fill(COUNT, 100);
    store.flush();
    Stats twice = store.stats();
    assertThat(twice.spaceAmplification()).isBetween(1.8, 2.2);
    assertThat(twice.levels()).extracting(LevelStats::entries).containsExactly(10_000L, 10_000L);

    rows.compact(Range.all());
    Stats last = store.stats();
    LevelStats level = last.levels().getFirst();
    assertThat(last.levels()).hasSize(1);
    assertThat(level.keyspace()).isEqualTo(ROWS);
    assertThat(level.bytes()).isEqualTo(tableBytes());
    assertThat(last.spaceAmplification()).isOne();
    assertThat(last.compactionBytesRead() - twice.compactionBytesRead())
        .isEqualTo(twice.levels().stream().mapToLong(LevelStats::bytes).sum());
    assertThat(last.compactionBytesWritten() - twice.compactionBytesWritten())
        .isEqualTo(level.bytes());
    assertThat(last.compactionTime()).isPositive();
    assertThat(last.writeAmplification())
        .isEqualTo((last.flushBytesWritten() + last.compactionBytesWritten()) / (2.0 * USER_BYTES));
  }

  @Test
  void readsAreCountedByCacheAndFilter() {
    open(options);
    writeEach(COUNT, (batch, row) -> batch.put(rows, key(2L * row), key(row)));
    store.flush();

    assertThat(growthOf(Stats::cacheMisses, () -> rows.get(key(0)))).isOne();
    assertThat(growthOf(Stats::cacheHits, () -> rows.get(key(0)))).isOne();
    IntStream.range(0, 5000).forEach(row -> rows.get(key(2L * row + 1)));

    Stats stats = store.stats();
    assertThat(stats.filterRejections() + stats.filterFalsePositives()).isEqualTo(5000);
    assertThat(stats.filterFalsePositives()).isBetween(10L, 150L);
    assertThat(stats.cacheBytes()).isPositive().isLessThanOrEqualTo(stats.memoryBytes());
    assertThat(stats.openTableFiles()).isOne();
    assertThat(stats.budgetBytes()).isEqualTo(options.budget().bytes());
  }

  @Test
  void handlesSyncsAndSkippedKeysAreCounted() {
    open(options);
    fill(10, 100);
    try (Snapshot _ = store.snapshot();
        Cursor _ = rows.cursor(Range.all());
        Transaction _ = store.begin()) {
      assertThat(store.stats().openHandles()).isEqualTo(3);
    }
    assertThat(store.stats().openHandles()).isZero();

    Batch deletes = new Batch().delete(rows, key(2)).delete(rows, key(7));
    assertThat(growthOf(Stats::logSyncs, () -> store.write(deletes, Durability.POWER_LOSS)))
        .isBetween(1L, 2L);
    assertThat(growthOf(Stats::skippedKeys, () -> count(rows, Range.all()))).isEqualTo(2);
  }

  @Test
  void anEstimateIsRoughlyRightInMemoryAndOnDisk() {
    open(options);
    fill(COUNT, 100);
    assertEstimates(USER_BYTES, 50);

    store.flush();
    assertEstimates(tableBytes(), 10);

    open(withBuffersOf(64 << 10));
    rows.compact(Range.all());
    assertEstimates(tableBytes(), 10);
  }

  @Test
  void rowsAreEstimatedFromWritesAndDeletesUntilCompactionSettlesThem() {
    open(options);
    fill(100, 10);
    assertThat(rows.estimateRows()).isEqualTo(100);

    store.flush();
    rows.delete(key(1));
    rows.put(key(2), key(2));
    assertThat(rows.estimateRows()).as("an overwrite counts as a row").isEqualTo(100);

    rows.compact(Range.all());
    assertThat(rows.estimateRows()).isEqualTo(99);
    IntStream.range(1000, 1200).forEach(absent -> rows.delete(key(absent)));
    assertThat(rows.estimateRows()).as("never negative").isZero();
  }

  /** Each of three runs spans all keys, and holds every third user. */
  @Test
  void aPrefixFilterSparesTablesAndChangesNoResult() {
    // The seeks could otherwise have the runs merged while they are counted.
    Options unmerged = options.withTuning(options.tuning().withAutomaticCompaction(false));
    long[] blocks = new long[2];
    for (int filtered = 0; filtered < 2; filtered++) {
      open(unmerged.withKeyspace(ROWS, KeyspaceOptions.defaults().withPrefixFilter(8 * filtered)));
      store.dropKeyspace(ROWS);
      rows = store.keyspace(ROWS);
      for (int run : List.of(0, 1, 2)) {
        writeEach(1000, (batch, i) -> batch.put(rows, order(i / 10 * 3 + run, i % 10), key(i)));
        store.flush();
      }

      for (int user = 0; user < 300; user++) {
        assertThat(count(rows, Range.prefix(key(user)))).isEqualTo(10);
      }
      blocks[filtered] = blocksRead(store.stats());
      assertThat(store.stats().filterRejections()).isBetween(550L * filtered, 600L * filtered);
      assertThat(count(rows, Range.prefix(new byte[7]))).isEqualTo(2560);
      assertThat(count(rows, Range.between(key(1), key(3)))).isEqualTo(20);
    }
    assertThat(blocks[1]).isLessThan(blocks[0] / 2);
  }

  private static byte[] order(long user, int number) {
    return ByteBuffer.allocate(12).putLong(user).putInt(number).array();
  }

  private void assertEstimates(long totalBytes, int percent) {
    assertThat(rows.estimateBytes(Range.all())).isCloseTo(totalBytes, withinPercentage(percent));
    assertThat(rows.estimateBytes(Range.between(key(3000), key(5000))))
        .isCloseTo(totalBytes / 5, withinPercentage(2 * percent));
    assertThat(rows.estimateBytes(Range.from(key(COUNT)))).isLessThan(totalBytes / 100);
    assertThat(rows.estimateBytes(Range.between(key(5000), key(3000)))).isZero();
  }

  private long tableBytes() {
    return Folders.sizeBytes(directory(), ".table");
  }
}

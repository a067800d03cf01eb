package dev.varve.scenarios;

import static dev.varve.scenarios.Scale.MIB;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory, logs and tables stay bounded, and garbage goes without being asked to. */
class SpaceTest extends Scenario {
  private static final int VALUE_BYTES = 1000;

  private final int rowCount = Scale.of(10_000, 500_000);
  private final Options scaled = withBuffersOf(Scale.of(MIB / 4, 16 * MIB)).withClock(clock);

  @Test
  void idleStoresGiveUpTheirMemoryToABusyOne() {
    Budget budget = Budget.ofBytes(Scale.of(32 * MIB, 256 * MIB));
    int rowsEach = (int) (budget.bytes() / 100 / VALUE_BYTES);
    List<Keyspace> all = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      store = open(folder.resolve("store" + i), options.withBudget(budget));
      rows = store.keyspace(ROWS);
      all.add(rows);
      fill(rowsEach, VALUE_BYTES);
    }

    fill(200 * rowsEach, VALUE_BYTES);

    assertThat(count(rows, Range.all())).isEqualTo(200L * rowsEach);
    assertThat(all.subList(0, 99)).allSatisfy(idle -> assertThat(versions(idle)).hasSize(rowsEach));
    assertThat(store.stats().memoryBytes()).isLessThanOrEqualTo(budget.bytes());
    assertThat(store.stats().levels().stream().mapToInt(LevelStats::tables).sum())
        .as("tables of the busy store, whose flushes must not stay tiny")
        .isLessThan(100);
  }

  /** A reopen replays the logs and the manifest, so their size bounds its time. */
  @Test
  void aKeyspaceWrittenOnceHoldsNoLogBack() {
    int bufferBytes = Scale.of(MIB, 32 * MIB);
    open(withBuffersOf(bufferBytes));
    store.keyspace("cold").put(key(1), value(1, 1, 0));
    long peakBytes = 0;
    for (int round = 0; round < Scale.of(40, 100); round++) {
      fill(bufferBytes / 4000, 4000);
      peakBytes =
          Math.max(
              peakBytes,
              Folders.sizeBytes(directory(), ".log") + Folders.sizeBytes(directory(), "manifest"));
    }

    long loggedBytes = store.stats().logBytesWritten();
    Scale.report("Logged %d MiB, kept at most %d MiB", loggedBytes / MIB, peakBytes / MIB);
    assertThat(peakBytes).isPositive().isLessThan(8L * bufferBytes);
    open(options);
    assertThat(versions(store.keyspace("cold"))).containsOnlyKeys(1L);
  }

  @Test
  void diskUseLevelsOffUnderOverwritesAndDeletes() {
    int keys = Scale.of(4000, 100_000);
    long liveBytes = keys * (Long.BYTES + 100L);
    open(
        withBuffersOf(liveBytes / 2)
            .withKeyspace(ROWS, KeyspaceOptions.defaults().withCompression(Compression.NONE)));
    long peakBytes = 0;
    for (int round = 0; round < Scale.of(25, 100); round++) {
      writeEach(keys, (batch, row) -> batch.delete(rows, key(row)));
      fill(keys, 100);
      fill(keys, 100);
      peakBytes = Math.max(peakBytes, store.stats().diskBytes());
    }
    store.awaitCompaction();
    double peak = (double) peakBytes / liveBytes;
    double settled = (double) store.stats().diskBytes() / liveBytes;

    Scale.report("Disk over live data: %.1f at the peak, %.1f settled", peak, settled);
    assertThat(peak).isLessThan(10);
    assertThat(settled).isLessThan(4);
    assertThat(versions(rows)).hasSize(keys);
  }

  @Test
  void spaceReturnsWhileIdleAfterARangeDelete() throws InterruptedException {
    open(scaled);
    fill(rowCount, VALUE_BYTES);
    long fullBytes = settledTableBytes();

    rows.deleteRange(Range.between(key(rowCount / 20), key(rowCount - rowCount / 20)));

    assertATenthRemains("a range delete", fullBytes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void spaceReturnsWhileIdleAfterExpiry(boolean scattered) throws InterruptedException {
    open(scaled);
    Instant expiry = clock.soon();
    writeEach(
        rowCount,
        (batch, row) -> {
          boolean stays = scattered ? row % 10 == 0 : row < rowCount / 10;
          batch.put(rows, key(row), value(row, 1, VALUE_BYTES), stays ? Instant.MAX : expiry);
        });
    long fullBytes = settledTableBytes();

    clock.set(expiry);

    assertATenthRemains("expiry", fullBytes);
  }

  @Test
  void spaceReturnsOnceTheLastSnapshotCloses() throws InterruptedException {
    open(scaled);
    fill(rowCount, VALUE_BYTES);
    long fullBytes = settledTableBytes();
    try (Snapshot snapshot = store.snapshot()) {
      rows.deleteRange(Range.from(key(rowCount / 10)));
      rows.compact(Range.all());
      assertThat(count(snapshot.view(rows), Range.all())).isEqualTo(rowCount);
    }

    assertATenthRemains("a snapshot", fullBytes);
  }

  @Test
  void aRangeDeleteDropsCoveredTablesUnread() {
    open(scaled);
    fill(rowCount, VALUE_BYTES);
    rows.compact(Range.all());
    assertThat(Folders.files(directory(), ".table")).hasSizeGreaterThan(5);

    assertThat(growthOf(Stats::logBytesWritten, () -> rows.deleteRange(Range.all())))
        .isLessThan(100);
    long readBytes = growthOf(Stats::compactionBytesRead, this::settledTableBytes);

    assertThat(readBytes).as("no more than the delete's own table").isLessThan(VALUE_BYTES);
    assertThat(blocksRead(store.stats())).isZero();
    assertThat(store.stats().levels()).isEmpty();
    assertThat(versions(rows)).isEmpty();
  }

  @Test
  void aDroppedKeyspaceGivesUpItsFiles() throws InterruptedException {
    open(scaled);
    fill(5000, VALUE_BYTES);

    store.dropKeyspace(ROWS);

    eventually(() -> assertThat(Folders.files(directory(), ".table")).isEmpty());
    assertThat(versions(store.keyspace(ROWS))).isEmpty();
  }

  private long settledTableBytes() {
    store.flush();
    store.awaitCompaction();
    return Folders.sizeBytes(directory(), ".table");
  }

  private void assertATenthRemains(String cause, long fullBytes) throws InterruptedException {
    eventually(
        () -> assertThat(Folders.sizeBytes(directory(), ".table")).isLessThan(fullBytes / 6));
    long leftBytes = Folders.sizeBytes(directory(), ".table");
    Scale.report("After %s: %d of %d MiB", cause, leftBytes / MIB, fullBytes / MIB);
    assertThat(versions(rows)).hasSize(rowCount / 10);
  }
}

package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.internal.store.Environment;
import dev.varve.internal.version.Tree;
import dev.varve.io.Platform;
import dev.varve.observe.LevelStats;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keyspaces whose compactions do not start by themselves. */
class ManualCompactionTest {
  private static final Path FOLDER = Path.of("/store");
  private static final Tuning AUTOMATIC = Tuning.defaults().withWriteBufferBytes(64 << 10);
  private static final Tuning MANUAL = AUTOMATIC.withAutomaticCompaction(false);
  private static final int KEYS = 100_000;

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  private final Random random = new Random(1);
  private final NavigableMap<Long, Long> expected = new TreeMap<>();
  private Store store;
  private Keyspace rows;

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void runsPileUpAndHoldNoWriterBack() {
    open(MANUAL, KeyspaceOptions.defaults());

    load(rows, 100);
    store.awaitCompaction();

    assertThat(runsOfLevel0("rows")).isEqualTo(100);
    assertThat(store.stats().compactionBytesWritten()).isZero();
    assertThat(store.stats().compactionDebtBytes()).isZero();
    assertThat(store.stats().stalls()).isZero();
    assertThat(Rows.versions(rows)).isEqualTo(expected);
  }

  @Test
  void garbageStaysAndTheStoreRests() {
    scheduler.setWallClock(() -> 1_800_000_000_000L + scheduler.nanoTime() / 1_000_000);
    open(MANUAL, KeyspaceOptions.defaults().withValueSeparation(32, 0.01));
    load(rows, 30);
    rows.deleteRange(Range.all());
    store.flush();
    rows.put(
        Rows.key(1), new byte[100], Instant.ofEpochMilli(scheduler.currentTimeMillis() + 1000));
    store.flush();

    for (int second = 0; second < 10; second++) {
      scheduler.advance(Duration.ofSeconds(1));
      scheduler.runUntilIdle();
    }

    assertThat(scheduler.allRest()).isTrue();
    store.awaitCompaction();
    assertThat(runsOfLevel0("rows")).isEqualTo(32);
    rows.compact(Range.all());
    assertThat(store.stats().blobFileBytes()).isZero();
    assertThat(runsOfLevel0("rows")).isZero();
  }

  /**
   * The budget lets a merge read five runs. Pushed down four at a time, a row is written 40 times.
   */
  @ParameterizedTest
  @ValueSource(strings = {"hybrid", "leveled", "universal"})
  void requestsMergeManyRunsInFewPasses(String layout) {
    open(MANUAL, KeyspaceOptions.defaults().withLayout(Layout.parse(layout)));
    load(rows, 150);
    Map<Long, Long> earlier = new TreeMap<>(expected);
    try (Snapshot snapshot = store.snapshot()) {
      load(rows, 150);

      rows.compactRecent();

      assertThat(Rows.versions(snapshot.view(rows))).isEqualTo(earlier);
    }
    assertThat(runsOfLevel0("rows")).isZero();
    assertThat(store.stats().compactionBytesWritten())
        .isLessThan(6 * store.stats().flushBytesWritten());
    load(rows, 40);
    rows.compact(Range.all());
    assertThat(store.stats().levels().stream().mapToInt(LevelStats::runs).sum()).isOne();
    assertThat(Rows.versions(rows)).isEqualTo(expected);
  }

  @Test
  void aReopenWithoutItCatchesUp() {
    open(MANUAL, KeyspaceOptions.defaults());
    load(rows, 100);
    store.close();

    open(AUTOMATIC, KeyspaceOptions.defaults());
    load(rows, 1);
    store.awaitCompaction();

    assertThat(runsOfLevel0("rows")).isLessThan(8);
    assertThat(Rows.versions(rows)).isEqualTo(expected);
  }

  @Test
  void otherKeyspacesGoOnCompacting() {
    open(AUTOMATIC, KeyspaceOptions.defaults().withTuning(MANUAL));

    load(rows, 40);
    load(store.keyspace("other"), 40);
    store.awaitCompaction();

    assertThat(runsOfLevel0("rows")).isEqualTo(40);
    assertThat(runsOfLevel0("other")).isLessThan(8);
  }

  @Test
  void aDamagedTableDoesNotHoldARequestForEver() throws IOException {
    open(MANUAL, KeyspaceOptions.defaults());
    load(rows, 1);
    String table =
        files.list(FOLDER).stream().filter(name -> name.endsWith(".table")).findAny().orElseThrow();
    load(rows, 11);
    store.close();
    files.disk().flipBit(FOLDER.resolve(table), 500, 0);
    open(MANUAL, KeyspaceOptions.defaults());

    assertThatThrownBy(() -> rows.compact(Range.all())).isInstanceOf(CorruptionException.class);
    store.awaitCompaction();

    assertThat(store.stats().damage()).isNotEmpty();
    assertThat(store.stats().levels()).anyMatch(level -> level.level() == Tree.QUARANTINE);
  }

  private void open(Tuning tuning, KeyspaceOptions own) {
    Options options =
        Options.defaults()
            .withBudget(Budget.ofBytes(16 << 20).withThreads(1))
            .withTuning(tuning)
            .withKeyspace("rows", own);
    store =
        Seams.open(
            FOLDER,
            options,
            new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024));
    rows = store.keyspace("rows");
  }

  /** Each run spans all keys, and deletes an older row. */
  private void load(Keyspace keyspace, int runs) {
    for (int run = 0; run < runs; run++) {
      Long older = expected.ceilingKey(random.nextLong(KEYS));
      if (older != null) {
        keyspace.delete(Rows.key(older));
        expected.remove(older);
      }
      for (int i = 0; i < 30; i++) {
        long key = random.nextLong(KEYS);
        long version = random.nextLong(1 << 30);
        keyspace.put(Rows.key(key), Rows.value(key, version, 100));
        expected.put(key, version);
      }
      store.flush();
    }
  }

  private int runsOfLevel0(String keyspace) {
    return store.stats().levels().stream()
        .filter(level -> level.keyspace().equals(keyspace) && level.level() == 0)
        .mapToInt(LevelStats::runs)
        .sum();
  }
}

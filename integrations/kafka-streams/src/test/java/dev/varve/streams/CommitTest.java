package dev.varve.streams;

import static dev.varve.streams.Task.CHANGELOG;
import static dev.varve.streams.Task.EXACTLY_ONCE;
import static dev.varve.streams.Task.TRANSACTIONAL;
import static dev.varve.streams.Task.bytes;
import static dev.varve.streams.Task.key;
import static dev.varve.streams.Task.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.Budget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows and offsets through commits, crashes and restarts. */
class CommitTest {

  private static final long TODAY = 1_800_000_000_000L;

  @TempDir Path folder;

  @Test
  void aCrashReturnsRowsOffsetAndPositionToOneCommit() throws IOException {
    try (Task task =
        new Task(folder.resolve("live"), Map.of(VarveConfig.FLUSH_INTERVAL_MS, "3600000"))) {
      KeyValueStore<Bytes, byte[]> store = open(task);
      task.at(7);
      store.put(key("a"), bytes("first"));
      store.commit(Map.of(CHANGELOG, 10L));
      task.at(8);
      store.put(key("a"), bytes("second"));
      store.commit(Map.of(CHANGELOG, 11L));

      try (Task crashed = task.crashedCopy(folder.resolve("crashed"))) {
        check(open(crashed), 10L, 7, "first");
      }
      store.close();
      check(open(task), 11L, 8, "second");
    }
  }

  @Test
  void writesOfATransactionThatNeverCommittedAreUndone() {
    try (Task task = new Task(folder, TRANSACTIONAL)) {
      KeyValueStore<Bytes, byte[]> store = writeBeyondACommit(task);
      assertThat(valuesOf(store.all())).containsExactly("aborted again", "aborted");
      assertThat(valuesOf(store.readOnly(IsolationLevel.READ_COMMITTED).all()))
          .containsExactly("kept", "");
      store.close(); // This puts them on disk, as any flush may.

      store = open(task);
      check(store, 10L, 7, "kept", "");
      store.put(key("a"), bytes("later"));
      store.commit(Map.of(CHANGELOG, 11L));
      store.close();
      assertThat(valuesOf(open(task).all())).containsExactly("later", "");
    }
  }

  @Test
  void withRareCommitsSuchWritesMeanAFullRestore() {
    try (Task task = new Task(folder, EXACTLY_ONCE)) {
      writeBeyondACommit(task).close();
      KeyValueStore<Bytes, byte[]> store = open(task);
      assertThat(store.committedOffset(CHANGELOG)).isNull();
      assertThat(valuesOf(store.all())).isEmpty();

      store.put(key("a"), bytes("kept"));
      store.commit(Map.of(CHANGELOG, 12L));
      store.close();
      check(open(task), 12L, 8, "kept");
    }
  }

  @Test
  void anUnknownOffsetIsKeptAndNoOffsetsForgetThem() {
    try (Task task = new Task(folder, Map.of())) {
      KeyValueStore<Bytes, byte[]> store = open(task);
      store.commit(Map.of(CHANGELOG, -4L));
      assertThat(store.committedOffset(CHANGELOG)).isEqualTo(-4);
      store.commit(Map.of());
      assertThat(store.committedOffset(CHANGELOG)).isNull();
    }
  }

  @Test
  void anOldCheckpointOfRocksDbIsNotTakenForThisStores() throws IOException {
    Path checkpoint = Files.writeString(folder.resolve(".checkpoint"), "0\n1\nchangelog 0 500\n");
    try (Task task = new Task(folder, Map.of())) {
      KeyValueStore<Bytes, byte[]> store = open(task);
      store.commit(Map.of(CHANGELOG, 500L));
      Files.delete(checkpoint);
      assertThat(store.committedOffset(CHANGELOG)).isNull();
    }
  }

  @Test
  void queriesSeeTheirIsolationAndWaitForTheirPosition() {
    try (Task task = new Task(folder, TRANSACTIONAL)) {
      KeyValueStore<Bytes, byte[]> store = writeBeyondACommit(task);
      KeyQuery<Bytes, byte[]> query = KeyQuery.withKey(key("a"));
      PositionBound eighth = PositionBound.at(Position.emptyPosition().withComponent("in", 0, 8));
      QueryConfig committed = new QueryConfig(false, IsolationLevel.READ_COMMITTED);

      assertThat(store.query(query, eighth, new QueryConfig(false)).getResult())
          .isEqualTo(bytes("aborted again"));
      assertThat(store.query(query, eighth, committed).getFailureReason())
          .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
      assertThat(store.query(query, PositionBound.unbounded(), committed).getResult())
          .isEqualTo(bytes("kept"));
    }
  }

  @Test
  void expiredSegmentsLeaveTheDiskButNotBeforeTheirCommit() {
    WindowBytesStoreSupplier windows =
        VarveStores.windowStore("store", Duration.ofMinutes(1), Duration.ofSeconds(1), false);
    try (Task task = new Task(folder, TRANSACTIONAL)) {
      WindowStore<Bytes, byte[]> store = task.open(windows.get());
      store.put(key("a"), bytes("old"), 5);
      store.commit(Map.of(CHANGELOG, 1L));
      store.put(key("a"), bytes("aborted"), 600_000);
      assertThat(valuesOf(store.all())).containsExactly("aborted");
      store.close();

      store = task.open(windows.get());
      assertThat(valuesOf(store.all())).containsExactly("old");
      store.put(key("a"), bytes("new"), 600_000);
      store.commit(Map.of(CHANGELOG, 2L));
    }
    try (Store raw = Store.open(folder.resolve("varve/store"))) {
      assertThat(raw.keyspace("rows").<Long>scan(Range.all(), Stream::count)).isOne();
    }
  }

  @Test
  void damageThatAnOpenMeetsIsKafkasFailureAndFreesTheFolder() throws IOException {
    try (Task task = new Task(folder, Map.of())) {
      SessionStore<Bytes, byte[]> store = sessions(task, Duration.ofDays(1));
      byte[] noise = new byte[2000];
      new SplittableRandom(1).nextBytes(noise);
      store.put(session(TODAY), noise);
      store.close();
      try (Stream<Path> files = Files.list(folder.resolve("varve/store"))) {
        Path rows =
            files
                .filter(it -> it.toString().endsWith(".table"))
                .max(Comparator.comparingLong(it -> it.toFile().length()))
                .orElseThrow();
        byte[] content = Files.readAllBytes(rows);
        content[noise.length / 2] ^= 1;
        Files.write(rows, content);
      }

      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(() -> sessions(task, Duration.ofDays(1)))
            .isInstanceOf(ProcessorStateException.class)
            .hasCauseInstanceOf(CorruptionException.class);
      }
    }
  }

  @Test
  void aRestartForgetsTheStreamTimeAsKafkasOperatorsDo() {
    WindowBytesStoreSupplier windows =
        VarveStores.windowStore("store", Duration.ofMinutes(1), Duration.ofMinutes(1), false);
    try (Task task = new Task(folder, Map.of())) {
      WindowStore<Bytes, byte[]> store = task.open(windows.get());
      store.put(key("a"), bytes("five"), 600_000);
      store.put(key("a"), bytes("one"), 660_000);
      assertThat(store.fetch(key("a"), 600_000)).isNull();
      store.commit(Map.of(CHANGELOG, 1L));
      store.close();

      store = task.open(windows.get());
      assertThat(store.fetch(key("a"), 600_000)).isEqualTo(bytes("five"));
      store.put(key("a"), bytes("late"), 0);
      assertThat(valuesOf(store.all())).containsExactly("late", "five", "one");
      store.put(key("a"), bytes("two"), 660_000);
      assertThat(valuesOf(store.all())).containsExactly("two");
    }
  }

  @Test
  void aClosedIteratorGivesNoFurtherRow() {
    try (Task task = new Task(folder, Map.of())) {
      var rows = writeBeyondACommit(task).all();
      assertThat(rows.hasNext()).isTrue();
      rows.close();

      assertThatThrownBy(rows::next).isInstanceOf(InvalidStateStoreException.class);
    }
  }

  @Test
  void aRefusedWriteDoesNotExpireOtherRows() {
    try (Task task = new Task(folder, Map.of())) {
      SessionStore<Bytes, byte[]> store = sessions(task, Duration.ofMinutes(1));
      store.put(session(5), bytes("kept"));

      assertThatThrownBy(() -> store.put(session(TODAY), new byte[(256 << 20) + 1]))
          .isInstanceOf(IllegalArgumentException.class);
      assertThat(valuesOf(store.fetch(key("a")))).containsExactly("kept");
    }
  }

  @Test
  void aSearchOfAllTimeDoesNotVisitEverySegmentSinceTheEpoch() {

    try (Task task = new Task(folder, TRANSACTIONAL)) {
      SessionStore<Bytes, byte[]> store = sessions(task, Duration.ofSeconds(1));
      store.put(session(TODAY), bytes("first"));
      assertThat(valuesOf(store.findSessions(0, TODAY))).containsExactly("first");
      assertThat(((BytesStore) store).core.segmentsBetween(0, Long.MAX_VALUE)).hasSize(1);
    }
  }

  @Test
  void aCommittedReadSeesOneCommitInAllSegments() {
    try (Task task = new Task(folder, TRANSACTIONAL)) {
      SessionStore<Bytes, byte[]> store = sessions(task, Duration.ofMinutes(2));
      store.put(session(TODAY - 60_000), bytes("earlier"));
      store.put(session(TODAY), bytes("later"));
      store.commit(Map.of(CHANGELOG, 1L));
      var rows = store.readOnly(IsolationLevel.READ_COMMITTED).fetch(key("a"));
      assertThat(rows.hasNext()).isTrue();
      store.remove(session(TODAY));
      store.commit(Map.of(CHANGELOG, 2L));
      assertThat(valuesOf(rows)).containsExactly("earlier", "later");
    }
  }

  @Test
  void aCommittedReadThroughAnIndexSeesOneCommit() {
    try (Task task = new Task(folder, TRANSACTIONAL)) {
      WindowStore<Bytes, byte[]> store = task.open(Task.onClose(Duration.ofDays(1), true).get());
      store.put(key("a"), bytes("first"), 1);
      store.put(key("a"), bytes("second"), 2);
      store.commit(Map.of(CHANGELOG, 1L));
      var rows =
          store
              .readOnly(IsolationLevel.READ_COMMITTED)
              .fetch(key("a"), Instant.EPOCH, Instant.ofEpochMilli(2));
      store.put(key("a"), null, 1);
      store.put(key("a"), bytes("later"), 2);
      store.commit(Map.of(CHANGELOG, 2L));
      assertThat(valuesOf(rows)).containsExactly("first", "second");
    }
  }

  @Test
  void aReplayDoublesNoDuplicateAlthoughTheChangelogCountsNulls() {
    WindowBytesStoreSupplier windows =
        VarveStores.windowStore("store", Duration.ofMinutes(1), Duration.ofSeconds(1), true);
    try (Task task = new Task(folder, Map.of())) {
      WindowStore<Bytes, byte[]> store = task.open(windows.get());
      store.commit(Map.of(CHANGELOG, -4L));
      store.put(key("a"), bytes("first"), 5);
      store.put(key("a"), null, 5);
      store.put(key("a"), bytes("third"), 5);
      store.close();

      store = task.open(windows.get());
      task.context.restore(
          "store",
          List.of(
              KeyValue.pair(WindowKeySchema.toStoreKeyBinary(key("a"), 5, 1).get(), bytes("first")),
              KeyValue.pair(
                  WindowKeySchema.toStoreKeyBinary(key("a"), 5, 3).get(), bytes("third"))));
      assertThat(valuesOf(store.all())).containsExactly("first", "third");
    }
  }

  @Test
  void manyStoresShareTheSmallestBudget() {
    try (Task task =
        new Task(folder, Map.of(VarveConfig.BUDGET_BYTES, Integer.toString(16 << 20)))) {
      List<KeyValueStore<Bytes, byte[]>> stores =
          IntStream.range(0, 48)
              .mapToObj(it -> task.open(VarveStores.keyValueStore("s" + it).get()))
              .toList();
      for (int row = 0; row < 5; row++) {
        for (KeyValueStore<Bytes, byte[]> store : stores) {
          store.put(key("row" + row), bytes(store.name()));
        }
      }
      assertThat(stores)
          .allSatisfy(it -> assertThat(valuesOf(it.all())).hasSize(5).containsOnly(it.name()));
    }
  }

  @Test
  void anInstanceHasOneBudget() {
    Map<String, String> config =
        Map.of("application.id", "app", "state.dir", "one", VarveConfig.BUDGET_BYTES, "33554432");
    Budget budget = Settings.of(config).budget();
    Map<String, Object> other = new HashMap<>(config);

    assertThat(budget.bytes()).isEqualTo(32 << 20);
    assertThat(Settings.of(other).budget()).isSameAs(budget);
    other.put("state.dir", "two");
    assertThat(Settings.of(other).budget()).isNotSameAs(budget);
    other.put(VarveConfig.BUDGET, budget);
    assertThat(Settings.of(other).budget()).isSameAs(budget);
    assertThatThrownBy(
            () -> new VarveDslStoreSuppliers().configure(Map.of(VarveConfig.BUDGET_BYTES, "1")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(VarveConfig.BUDGET_BYTES);
  }

  private static KeyValueStore<Bytes, byte[]> writeBeyondACommit(Task task) {
    KeyValueStore<Bytes, byte[]> store = open(task);
    task.at(7);
    store.put(key("a"), bytes("kept"));
    store.put(key("b"), bytes(""));
    store.commit(Map.of(CHANGELOG, 10L));
    task.at(8);
    store.put(key("a"), bytes("aborted"));
    store.put(key("a"), bytes("aborted again"));
    store.delete(key("b"));
    store.put(key("c"), bytes("aborted"));
    return store;
  }

  private static KeyValueStore<Bytes, byte[]> open(Task task) {
    return task.open(VarveStores.keyValueStore("store").get());
  }

  private static SessionStore<Bytes, byte[]> sessions(Task task, Duration retention) {
    return task.open(VarveStores.sessionStore("store", retention).get());
  }

  private static Windowed<Bytes> session(long time) {
    return new Windowed<>(key("a"), new SessionWindow(time, time));
  }

  private static void check(
      KeyValueStore<Bytes, byte[]> store, Long offset, long position, String... rows) {
    assertThat(store.committedOffset(CHANGELOG)).isEqualTo(offset);
    assertThat(store.getPosition().getPartitionPositions("in")).containsEntry(0, position);
    assertThat(valuesOf(store.all())).containsExactly(rows);
  }
}

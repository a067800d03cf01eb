package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versionOf;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.Batch;
import dev.varve.ChangeFeed;
import dev.varve.Commit;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.TightBudget;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read-only store beside a writer. */
class LiveReaderTest extends Scenario {
  private static final int ACCOUNTS = 50;

  @ParameterizedTest
  @EnumSource
  void itOutlivesEveryFileThatItBeganWith(ReadMode mode) {
    open(
        withBuffersOf(16 << 10)
            .withKeyspace(ROWS, KeyspaceOptions.defaults().withValueSeparation(64)));
    fill(2000, 100);
    Store reader = open(directory(), options.withReadMode(mode).readOnly());
    List<Path> first = Folders.files(directory(), ".table");

    replaceAll(2000, 2);
    open(options);

    assertThat(first).isNotEmpty().noneMatch(Files::exists);
    assertThat(reader.keyspace(ROWS).getAll(List.of(key(7), key(700), key(1700))))
        .doesNotContainNull();
    assertThat(versions(reader.keyspace(ROWS)).values()).hasSize(2000).containsOnly(1L);
    reader.verify();
    assertThat(
            versions(
                    open(reader.checkpoint(folder.resolve("copy")).directory(), options)
                        .keyspace(ROWS))
                .values())
        .hasSize(2000)
        .containsOnly(1L);
    reader.refresh();
    assertThat(versions(reader.keyspace(ROWS)).values()).hasSize(2000).containsOnly(2L);
  }

  @Test
  void itHoldsMoreFilesThanItHasDescriptors() {
    open(withBuffersOf(4 << 10));
    fill(5000, 100);
    rows.compact(Range.all());
    assertThat(Folders.files(directory(), ".table")).hasSizeGreaterThan(32);

    try (TightBudget budget = new TightBudget();
        Store reader = budget.open(directory(), Options.defaults().readOnly())) {
      replaceAll(5000, 2);

      assertThat(versions(reader.keyspace(ROWS)).values()).hasSize(5000).containsOnly(1L);
    }
  }

  @Test
  void snapshotsAndCursorsStayAndThenLetGo() throws InterruptedException {
    open(options);
    fill(100, 100);
    store.flush();
    Store reader = open(directory(), options.readOnly());
    Keyspace seen = reader.keyspace(ROWS);
    Snapshot snapshot = reader.snapshot();
    Cursor cursor = seen.cursor(Range.all());
    assertThat(cursor.next()).isTrue();

    for (int version = 2; version < 6; version++) {
      replaceAll(100, version);
      reader.refresh();
    }
    assertThat(deletedButOpen()).as("only what the snapshot needs").hasSize(1);
    store.dropKeyspace(ROWS);
    store.keyspace("later").put(key(1), value(1, 1, 20));
    reader.refresh();

    assertThatIllegalStateException().isThrownBy(() -> seen.get(key(1)));
    assertThat(versions(snapshot.view(seen)).values()).hasSize(100).containsOnly(1L);
    assertThat(snapshot.view(reader.keyspace("later")).get(key(1))).isNull();
    assertThat(snapshot.sequence()).isEqualTo(100);
    assertThat(cursor.next()).isTrue();
    assertThat(versionOf(1, cursor.value())).isEqualTo(1);
    snapshot.close();
    cursor.close();
    eventually(() -> assertThat(deletedButOpen()).isEmpty());
  }

  @Test
  void aRefreshShowsWritesIntoAStretchThatScansFoundEmpty() {
    open(options);
    fill(1000, 20);
    writeEach(999, (batch, row) -> batch.delete(rows, key(row)));
    Store reader = open(directory(), options.readOnly());
    assertThat(count(reader.keyspace(ROWS), Range.all())).isEqualTo(1);

    rows.put(key(300), value(300, 2, 20));
    reader.refresh();
    assertThat(count(reader.keyspace(ROWS), Range.all())).isEqualTo(2);
    Snapshot before = reader.snapshot();
    rows.put(key(600), value(600, 2, 20));
    store.flush();
    reader.refresh();

    assertThat(count(before.view(reader.keyspace(ROWS)), Range.all())).isEqualTo(2);
    assertThat(count(reader.keyspace(ROWS), Range.all())).isEqualTo(3);
    before.close();
  }

  @Test
  void itLearnsOfAMergerAndOfOptions() {
    open(options);
    Store reader = open(directory(), options.readOnly());
    Keyspace seen = reader.keyspace(ROWS);

    store
        .keyspace(ROWS, KeyspaceOptions.parse("layout=leveled").withMerger(Merger.append()))
        .merge(key(1), key(2));
    reader.refresh();

    assertThat(seen.get(key(1))).isEqualTo(key(2));
    assertThat(seen.options()).isEqualTo(rows.options());
  }

  @Test
  void anotherStoreInItsDirectoryIsRefusedAndItStaysWhereItWas() throws IOException {
    open(options);
    fill(10, 20);
    store.close();
    Store reader = open(directory(), options.readOnly());
    for (Path file : Folders.files(directory(), "")) {
      Files.delete(file);
    }
    open(options);

    assertThatThrownBy(reader::refresh)
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("another store");
    assertThat(versions(reader.keyspace(ROWS))).hasSize(10);
  }

  /** Each commit writes one row to two keyspaces, and a third comes and goes. */
  @Test
  void besideAWriterThatIsKilledItSeesOnlyWholeCommits() throws Exception {
    open(options.withChangeRetention(1L << 30));
    store.close();
    Store reader = open(directory(), options.readOnly());
    ChangeFeed feed = reader.changes(0);
    long fed = 0;
    for (int life = 0; life < 3; life++) {
      try (ChildJvm writer = new ChildJvm(ChildJvm.command(Writer.class, directory()))) {
        writer.awaitLine("writing");
        for (long end = reader.sequence() + 20_000; reader.sequence() < end; ) {
          long before = reader.sequence();
          reader.refresh();
          assertThat(reader.sequence()).isGreaterThanOrEqualTo(before);
          checkWhole(reader);
          try (Store fresh = Store.open(directory(), options.readOnly())) {
            checkWhole(fresh);
            fresh.verify();
          }
          fed = follow(feed, fed, Duration.ZERO);
        }
      }
    }
    open(options);
    reader.refresh();

    assertThat(reader.sequence()).isEqualTo(store.sequence());
    while (fed < store.sequence()) {
      fed = follow(feed, fed, Duration.ofMillis(10));
    }
  }

  /** Each change has the next number. */
  private static long follow(ChangeFeed feed, long after, Duration patience) {
    long last = after;
    for (Commit commit;
        last < after + 50_000 && (commit = feed.poll(patience)) != null;
        last = commit.sequence()) {
      assertThat(commit.sequence() - commit.changes().size()).isEqualTo(last);
    }
    return last;
  }

  private static void checkWhole(Store reader) {
    if (reader.keyspaceNames().containsAll(List.of(ROWS, "mirror"))) {
      assertThat(versions(reader.keyspace("mirror"))).isEqualTo(versions(reader.keyspace(ROWS)));
    }
  }

  private void replaceAll(int count, int version) {
    writeEach(count, (batch, row) -> batch.put(rows, key(row), value(row, version, 100)));
    rows.compact(Range.all());
    store.awaitCompaction();
  }

  /** The tables that this process keeps from being freed. */
  private Set<String> deletedButOpen() {
    Path descriptors = Path.of("/proc/self/fd");
    assumeTrue(Files.isDirectory(descriptors), "Only Linux lists the descriptors");
    Set<String> names = new TreeSet<>();
    for (File link : descriptors.toFile().listFiles()) {
      try {
        names.add(Files.readSymbolicLink(link.toPath()).toString());
      } catch (IOException closedMeanwhile) {
        // As that of the listing is.
      }
    }
    names.removeIf(name ->
        !name.contains(folder.getFileName().toString()) || !name.endsWith(".table (deleted)"));
    return names;
  }

  static final class Writer {
    public static void main(String[] args) {
      Store store =
          Store.open(
              Path.of(args[0]),
              Options.defaults().withTuning(Tuning.defaults().withWriteBufferBytes(256 << 10)));
      Keyspace rows = store.keyspace(ROWS);
      Keyspace mirror = store.keyspace("mirror");
      System.out.println("writing");
      for (long version = store.sequence(); ; version++) {
        long row = version % ACCOUNTS;
        store.write(
            new Batch()
                .put(rows, key(row), value(row, version, 100))
                .put(mirror, key(row), value(row, version, 100)));
        if (version % 3000 == 0) {
          store.keyspace("fleeting").put(key(row), key(row));
          store.dropKeyspace("fleeting");
        }
      }
    }
  }
}

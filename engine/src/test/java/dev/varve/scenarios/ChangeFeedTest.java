package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versionOf;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Change;
import dev.varve.ChangeFeed;
import dev.varve.Commit;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.backup.Backup;
import dev.varve.backup.Backups;
import dev.varve.error.ChangesLostException;
import dev.varve.error.CorruptionException;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a feed gives, and what it refuses. The simulation holds it to that through crashes. */
class ChangeFeedTest extends Scenario {
  private static final Duration SOON = Duration.ofMinutes(1);

  private final Options retaining = withMerger(Merger.append()).withChangeRetention(1 << 30);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyKindOfChangeComesOnceAndInOrder(boolean byReader) {
    open(retaining);
    Instant expiry = Instant.ofEpochSecond(4_000_000_000L);
    Keyspace other = store.keyspace("other");
    store.write(
        new Batch()
            .put(rows, key(1), key(2), expiry)
            .merge(rows, key(1), key(3))
            .delete(other, key(4)));
    rows.deleteRange(Range.from(key(5)));
    ingest(3, 20);
    store.dropKeyspace("other");
    open(options);
    store.transact(it -> it.put(rows, key(6), key(6)));
    store.sync();

    List<Commit> commits =
        drain(
            (byReader ? open(directory(), options.readOnly()) : store).changes(0),
            store.sequence());

    assertThat(commits)
        .extracting(it ->
            it.changes().stream()
                .map(change -> change.kind() + " " + change.keyspace())
                .collect(joining(", ")))
        .containsExactly(
            "PUT rows, MERGE rows, DELETE other",
            "DELETE_RANGE rows",
            "INGEST rows, PUT rows, PUT rows, PUT rows",
            "DROP other",
            "PUT rows");
    Change put = commits.getFirst().changes().getFirst();
    assertThat(List.of(put.key(), put.value())).containsExactly(key(1), key(2));
    assertThat(put.expiresAt()).contains(expiry);
    assertThat(commits.get(1).changes().getFirst().range()).isEqualTo(Range.from(key(5)));
    assertThat(commits.get(2).changes().getFirst().range())
        .isEqualTo(Range.through(key(0), key(2)));
    for (int from = 1; from < commits.size(); from++) {
      assertThat(store.changes(commits.get(from - 1).sequence()).poll(SOON).changes())
          .isEqualTo(commits.get(from).changes());
    }
  }

  @Test
  void aConsumerThatStopsIsLeftBehindWithinTheRetention() {
    long retention = 256 << 10;
    open(withBuffersOf(64 << 10).withChangeRetention(retention));
    ChangeFeed stopped = store.changes(0);

    fill(20_000, 100);
    store.flush();
    store.close();
    open(options);

    assertThat(Folders.sizeBytes(directory(), ".changes"))
        .isEqualTo(store.stats().keptChangeBytes())
        .isBetween(retention, retention + 4 * (64 << 10));
    assertThatThrownBy(() -> store.changes(0))
        .isInstanceOf(ChangesLostException.class)
        .hasMessageContaining("retention of " + retention);
    assertThat(drain(store.changes(store.stats().changesKeptAfter()), store.sequence()))
        .hasSizeGreaterThan(15);
    assertThatIllegalStateException().isThrownBy(() -> stopped.poll(SOON));
    open(options.withChangeRetention(0));
    store.close();
    assertThat(Folders.files(directory(), ".changes")).isEmpty();
  }

  @Test
  void withNoRetentionAFlushOrADropIsALossAndNeverAGap() {
    open(options);
    ChangeFeed beforeFlush = store.changes(0);
    fill(10, 20);
    store.flush();
    store.keyspace("other");
    ChangeFeed beforeDrop = store.changes(store.sequence());
    fill(10, 20);
    store.dropKeyspace("other");
    fill(10, 20);

    assertThatThrownBy(() -> beforeFlush.poll(SOON))
        .isInstanceOf(ChangesLostException.class)
        .hasMessageContaining("withChangeRetention");
    assertThat(beforeDrop.poll(SOON).changes()).hasSize(10);
    assertThatThrownBy(() -> beforeDrop.poll(SOON)).isInstanceOf(ChangesLostException.class);
    assertThatThrownBy(() -> beforeDrop.poll(SOON)).isInstanceOf(ChangesLostException.class);
  }

  @Test
  void anIngestIsReadInPagesEvenAfterItsTablesAreCompactedAway() {
    open(retaining);
    ingest(30_000, 100);
    rows.deleteRange(Range.all());
    rows.compact(Range.all());

    List<Change> changes = store.changes(0).poll(SOON).changes();

    assertThat(changes).hasSize(30_001);
    for (int row = 0; row < 30_000; row++) {
      assertThat(versionOf(row, changes.get(row + 1).value())).isEqualTo(1);
    }
    assertThat(changes.get(5).key()).isEqualTo(key(4));
  }

  @Test
  void damageToAnyByteOfAKeptLogNeverChangesOrSkipsACommit() throws IOException {
    open(retaining);
    for (int row = 0; row < 3; row++) {
      rows.put(key(row), key(row));
      store.sync();
    }
    store.flush();
    rows.put(key(3), key(3));
    Path log = Folders.files(directory(), ".changes").getFirst();
    byte[] sound = Files.readAllBytes(log);
    int losses = 0;

    for (int at = 0; at < sound.length; at++) {
      byte[] damaged = sound.clone();
      damaged[at] ^= 4;
      Files.write(log, damaged);
      try (ChangeFeed feed = store.changes(0)) {
        for (int row = 0; row < 4; row++) {
          assertThat(feed.poll(SOON).changes())
              .singleElement()
              .extracting(Change::value)
              .isEqualTo(key(row));
        }
      } catch (ChangesLostException e) {
        losses++;
        assertThatThrownBy(store::verify)
            .isInstanceOf(CorruptionException.class)
            .hasMessageContaining(log.toString());
      }
    }

    assertThat(losses).isGreaterThan(sound.length / 2);
    Files.delete(log);
    assertThatThrownBy(() -> store.changes(0).poll(SOON))
        .isInstanceOf(ChangesLostException.class)
        .hasMessageContaining("missing");
  }

  @Test
  void verifyFindsDamageToAKeptTable() throws IOException {
    open(retaining);
    ingest(100, 100);
    rows.deleteRange(Range.all());
    rows.compact(Range.all());
    store.verify();
    Path table =
        Folders.files(directory(), ".changes").stream()
            .max(Comparator.comparingLong(file -> file.toFile().length()))
            .orElseThrow();
    byte[] bytes = Files.readAllBytes(table);
    bytes[bytes.length / 2] ^= 4;
    Files.write(table, bytes);

    assertThatThrownBy(() -> store.changes(0).poll(SOON)).isInstanceOf(ChangesLostException.class);
    assertThatThrownBy(store::verify)
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining(table.toString());
    Files.delete(table);
    store.verify();
  }

  @Test
  void aReaderNoticesARestoreIntoItsFolder() throws IOException {
    open(retaining);
    Backups backups = Backups.at(folder.resolve("backups"));
    Backup backup = backups.take(store);
    rows.put(key(1), key(1));
    open(retaining);
    Store reader = open(directory(), options.readOnly());
    ChangeFeed feed = reader.changes(0);
    open(retaining);
    assertThat(feed.poll(SOON).sequence()).as("after a restart").isEqualTo(1);
    store.close();

    for (Path file : Folders.files(directory(), "")) {
      Files.delete(file);
    }
    backups.restore(backup, directory());
    open(retaining);
    rows.put(key(2), key(2));
    rows.put(key(3), key(3));
    store.flush();

    assertThatThrownBy(() -> feed.poll(SOON)).isInstanceOf(ChangesLostException.class);
    assertThatThrownBy(() -> feed.poll(SOON)).isInstanceOf(ChangesLostException.class);
    assertThatThrownBy(() -> reader.changes(1)).isInstanceOf(ChangesLostException.class);
    assertThatThrownBy(reader::refresh).hasMessageContaining("another history");
  }

  @Test
  void whatCannotWorkIsRefused() {
    open(retaining);
    fill(10, 20);
    Store reader = open(directory(), options.readOnly());
    fill(10, 20);

    assertThatIllegalArgumentException().isThrownBy(() -> store.changes(-1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> store.changes(21))
        .withMessageContaining("its last is 20");
    assertThatIllegalArgumentException().isThrownBy(() -> reader.changes(21));
    assertThat(reader.changes(20).poll(Duration.ofMillis(1))).isNull();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Store.open(folder.resolve("new"), retaining.withoutLog()));
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void closingEndsAPollThatWaits() {
    open(retaining);
    ChangeFeed feed = store.changes(0);
    CompletableFuture<Commit> poll =
        CompletableFuture.supplyAsync(
            () -> feed.poll(ChronoUnit.FOREVER.getDuration()), Thread::startVirtualThread);

    feed.close();

    assertThatThrownBy(poll::join).hasCauseInstanceOf(IllegalStateException.class);
  }

  private void ingest(int count, int valueBytes) {
    try (BulkWriter writer =
        BulkWriter.create(folder.resolve("bulk"), withBuffersOf(512 << 10), ROWS)) {
      for (int row = 0; row < count; row++) {
        writer.put(key(row), value(row, 1, valueBytes));
      }
      rows.ingest(writer.finish());
    }
  }

  private static List<Commit> drain(ChangeFeed feed, long last) {
    List<Commit> commits = new ArrayList<>();
    do {
      commits.add(feed.poll(SOON));
    } while (commits.getLast().sequence() < last);
    assertThat(feed.poll(Duration.ZERO)).isNull();
    return commits;
  }
}

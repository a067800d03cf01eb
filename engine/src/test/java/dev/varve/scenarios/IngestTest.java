package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.BulkWriter;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.error.StoreException;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Bulk load, with sound and unsound input. */
class IngestTest extends Scenario {
  private int writers;

  @BeforeEach
  void openStore() {
    open(options);
    fill(10, 100);
  }

  @Test
  void ingestedRowsAreTheNewestAndOutliveTheirFiles() throws IOException {
    Keyspace other = store.keyspace("other");
    List<Path> large = bulk(5, 5000, 2);
    List<Path> later = bulk(8, 9, 3);
    List<Path> both = Stream.concat(large.stream(), later.stream()).toList();
    assertThat(large).hasSizeGreaterThan(1);

    try (Snapshot before = store.snapshot()) {
      store.ingest(Map.of(rows, both, other, later));
      assertThat(versions(before.view(rows))).hasSize(10).doesNotContainValue(2L);
    }
    for (Path file : both) {
      Files.delete(file);
    }

    open(options);
    store.verify();
    assertThat(versions(rows)).hasSize(5000).containsAllEntriesOf(Map.of(4L, 1L, 5L, 2L, 8L, 3L));
    assertThat(versions(store.keyspace("other"))).containsOnlyKeys(8L);
  }

  @Test
  void aBadFileIsNamedAndNothingIsAdded() throws IOException {
    byte[] sound = Files.readAllBytes(bulk(0, 100, 2).getFirst());
    List<Path> bad = new ArrayList<>();
    for (int length : new int[] {0, 10, sound.length / 2, sound.length - 1, sound.length + 1}) {
      bad.add(Files.write(folder.resolve("length" + length), Arrays.copyOf(sound, length)));
    }
    for (int offset = 0; offset < sound.length; offset += sound.length / 20) {
      byte[] damaged = sound.clone();
      damaged[offset] ^= 1;
      bad.add(Files.write(folder.resolve("flip" + offset), damaged));
    }
    bad.add(Files.writeString(folder.resolve("rows.csv"), "key,value\n".repeat(100)));
    bad.add(directory().resolve("varve.manifest"));
    bad.add(folder.resolve("missing"));
    bad.add(Files.createDirectory(folder.resolve("folder")));
    Path good = bulk(100, 200, 2).getFirst();

    for (Path file : bad) {
      assertThatThrownBy(() -> rows.ingest(List.of(good, file)), "%s", file)
          .isInstanceOf(StoreException.class)
          .hasMessageContaining(file.toString());
      assertThat(file.toFile().exists()).isEqualTo(!file.endsWith("missing"));
    }

    assertThat(Folders.files(directory(), ".table")).isEmpty();
    assertThat(versions(rows)).hasSize(10);
    assertThat(store.stats().failure()).isEmpty();
  }

  @Test
  void aMissingFileIsTheOneCalledMissing() {
    Path missing = folder.resolve("missing");

    assertThatThrownBy(() -> rows.ingest(List.of(missing)))
        .hasMessageEndingWith(missing + ": No such file or directory")
        .hasMessageNotContaining(".table");
  }

  @Test
  void aTableOfAStoreIsRefused() {
    store.flush();
    List<Path> own = Folders.files(directory(), ".table");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> rows.ingest(own))
        .withMessageContaining("bulk writer");

    assertThat(Folders.files(directory(), ".table")).isEqualTo(own);
  }

  /** At the last level its sequence numbers are 0, as those of a bulk writer are. */
  @Test
  void aTableThatRefersToBlobFilesIsRefused() {
    open(options.withKeyspace(ROWS, KeyspaceOptions.defaults().withValueSeparation(100)));
    rows.compact(Range.all());
    store.awaitCompaction();
    List<Path> own = Folders.files(directory(), ".table");
    assertThat(store.stats().blobFileBytes()).isPositive();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> store.keyspace("other").ingest(own))
        .withMessageContaining("bulk writer");
    assertThat(Folders.files(directory(), ".table")).isEqualTo(own);
  }

  @Test
  void aBulkWriterKeepsValuesInItsTablesUntilTheStoreCompactsThem() {
    Options separating =
        options.withKeyspace(ROWS, KeyspaceOptions.defaults().withValueSeparation(100));
    open(separating);
    try (BulkWriter writer = BulkWriter.create(folder.resolve("bulk"), separating, ROWS)) {
      IntStream.range(0, 100).forEach(row -> writer.put(key(row), value(row, 2, 1000)));
      rows.ingest(writer.finish());
    }
    assertThat(Folders.files(folder.resolve("bulk"), ".blob")).isEmpty();
    rows.compact(Range.all());
    assertThat(store.stats().blobFileBytes()).isGreaterThan(10_000);
    assertThat(versions(rows)).hasSize(100).doesNotContainValue(1L);
  }

  @Test
  void aSymbolicLinkIsFollowed() throws IOException {
    Path file = bulk(0, 100, 2).getFirst();
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);

    rows.ingest(List.of(link));
    Files.delete(file);

    open(options);
    assertThat(versions(rows)).hasSize(100);
  }

  @Test
  void aKeyOutOfOrderIsRefusedAndTheWriterGoesOn() {
    try (BulkWriter writer = BulkWriter.create(folder.resolve("bulk"))) {
      writer.delete(key(5));
      assertThatIllegalArgumentException().isThrownBy(() -> writer.put(key(5), key(5)));
      assertThatIllegalArgumentException().isThrownBy(() -> writer.delete(key(4)));
      writer.put(key(6), value(6, 2, 100), Instant.EPOCH);
      rows.ingest(writer.finish());
    }
    assertThat(versions(rows)).hasSize(8).doesNotContainKeys(5L, 6L);
  }

  @Test
  void anUnfinishedWriterLeavesNoFile() {
    Path directory = folder.resolve("bulk");
    try (BulkWriter writer = BulkWriter.create(directory, withBuffersOf(64 << 10), ROWS)) {
      IntStream.range(0, 5000).forEach(row -> writer.put(key(row), value(row, 1, 100)));
      assertThat(directory).isNotEmptyDirectory();
    }
    assertThat(directory).isEmptyDirectory();
    assertThatThrownBy(() -> BulkWriter.create(directory())).isInstanceOf(StoreException.class);
  }

  private List<Path> bulk(int from, int until, int version) {
    Path directory = folder.resolve("bulk" + writers++);
    try (BulkWriter writer = BulkWriter.create(directory, withBuffersOf(64 << 10), ROWS)) {
      IntStream.range(from, until).forEach(row -> writer.put(key(row), value(row, version, 100)));
      return writer.finish();
    }
  }
}

package dev.varve.scenarios;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static dev.varve.testing.Rows.versionOf;
import static dev.varve.testing.Rows.versions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.observe.Stats;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Separated values work with every other feature, and their space comes back. */
class SeparationTest extends Scenario {
  private static final int COUNT = 400;
  private static final int VALUE_BYTES = 1000;
  private static final double THRESHOLD = 0.2;
  private static final KeyspaceOptions INLINE =
      KeyspaceOptions.defaults().withCompression(Compression.NONE).withMerger(Merger.append());

  private final Options inline =
      withBuffersOf(64 << 10).withClock(clock).withKeyspace(ROWS, INLINE);
  private final Options separating =
      inline.withKeyspace(ROWS, INLINE.withValueSeparation(500, THRESHOLD));

  @BeforeEach
  void fillBlobFiles() {
    open(separating);
    fill(COUNT, VALUE_BYTES);
    settle();
    assertHoldsValues(COUNT);
    assertThat(Folders.sizeBytes(directory(), ".table")).isLessThan(COUNT * VALUE_BYTES / 10);
  }

  @Test
  void aCompactionMovesKeysAndLeavesValuesAlone() {
    List<Path> before = Folders.files(directory(), ".blob");
    assertThat(growthOf(Stats::compactionBytesWritten, this::compact))
        .isBetween(1L, COUNT * VALUE_BYTES / 10L);
    assertThat(Folders.files(directory(), ".blob")).isEqualTo(before);
  }

  @Test
  void aSnapshotKeepsItsValuesThroughAnEvacuationAndThenLetsThemGo() {
    overwriteEvenRows(2);
    store.flush();
    try (Snapshot snapshot = store.snapshot();
        Cursor cursor = rows.cursor(Range.all())) {
      Map<Long, Long> before = versions(rows);
      assertThat(cursor.seek(key(1))).isTrue();
      List<Path> needed = Folders.files(directory(), ".blob");
      overwriteEvenRows(3);
      compact();
      assertThat(needed).as("some have been evacuated").anyMatch(Files::notExists);
      assertHoldsValues(COUNT + COUNT / 2);
      assertThat(versions(snapshot.view(rows))).isEqualTo(before);
      assertThat(versionOf(1, cursor.value())).isOne();
    }
    settle();
    assertHoldsValues(COUNT);
    assertThat(versions(rows).values()).hasSize(COUNT).containsOnly(1L, 3L);
  }

  @Test
  void expiredValuesGoWithNoFurtherWrite() {
    Instant expiry = clock.soon();
    writeEach(COUNT, (batch, row) -> batch.put(rows, key(row), value(row, 2, VALUE_BYTES), expiry));
    compact();
    assertHoldsValues(COUNT);
    clock.set(expiry);
    assertThat(rows.get(key(0))).isNull();
    settle();
    assertHoldsValues(0);
  }

  @Test
  void operandsFoldIntoSeparatedValues() {
    writeEach(COUNT, (batch, row) -> batch.merge(rows, key(row), new byte[] {7}));
    assertThat(rows.get(key(5))).startsWith(value(5, 1, VALUE_BYTES)).hasSize(VALUE_BYTES + 1);
    compact();
    assertThat(rows.get(key(5))).startsWith(value(5, 1, VALUE_BYTES)).hasSize(VALUE_BYTES + 1);
    assertHoldsValues(COUNT);
  }

  /** Were it copied, each blobGc would leave the garbage that calls for the next. */
  @Test
  void aValueBeneathAnOperandThatCannotFoldStaysWhereItIs() {
    List<Path> before = Folders.files(directory(), ".blob");
    Instant expiry = clock.inAnHour();
    writeEach(COUNT / 2, (batch, row) -> batch.merge(rows, key(2L * row), new byte[1], expiry));
    rows.compact(Range.all());
    assertThat(store.stats().blobGarbageBytes()).isZero();
    assertThat(Folders.files(directory(), ".blob")).isEqualTo(before);
    assertThat(rows.get(key(4))).startsWith(value(4, 1, VALUE_BYTES)).hasSize(VALUE_BYTES + 1);
  }

  @Test
  void aRangeDeleteFreesItsValues() {
    rows.deleteRange(Range.from(key(COUNT / 4)));
    settle();
    assertThat(versions(rows)).hasSize(COUNT / 4);
    assertHoldsValues(COUNT / 4);
  }

  @Test
  void aDroppedKeyspaceTakesItsBlobFilesAlong() {
    store.dropKeyspace(ROWS);
    settle();
    assertHoldsValues(0);
  }

  @Test
  void aCheckpointOutlivesTheBlobFilesOfItsStore() throws IOException {
    Path copy = store.checkpoint(folder.resolve("checkpoint")).directory();
    rows.deleteRange(Range.all());
    settle();
    assertHoldsValues(0);
    List<String> before = Folders.fingerprint(copy);
    try (Store reader = open(copy, inline.readOnly())) {
      assertThat(versions(reader.keyspace(ROWS))).hasSize(COUNT);
      reader.verify();
      Store second = open(reader.checkpoint(folder.resolve("second")).directory(), separating);
      assertThat(versions(second.keyspace(ROWS))).hasSize(COUNT);
    }
    assertThat(Folders.fingerprint(copy)).isEqualTo(before);
  }

  @Test
  void aCrashLosesNoValueAndLeavesNoStrayFile() throws IOException {
    rows.put(key(COUNT), value(COUNT, 1, VALUE_BYTES));
    Path crashed = Folders.copy(directory(), folder.resolve("crashed"));
    Path listed = Folders.files(crashed, ".blob").getFirst();
    Path unlisted = crashed.resolve("9" + listed.getFileName().toString().substring(1));
    Files.copy(listed, unlisted);
    Store recovered = open(crashed, separating);
    assertThat(versions(recovered.keyspace(ROWS))).hasSize(COUNT + 1);
    assertThat(unlisted).doesNotExist();
    recovered.verify();
  }

  @Test
  void valuesGoBackIntoTablesOnceSeparationIsOff() {
    open(inline);
    assertThat(versions(rows)).hasSize(COUNT);
    compact();
    assertHoldsValues(0);
    assertThat(versions(rows)).hasSize(COUNT);
  }

  private void overwriteEvenRows(int version) {
    writeEach(
        COUNT / 2, (batch, i) -> batch.put(rows, key(2L * i), value(2L * i, version, VALUE_BYTES)));
  }

  private void compact() {
    rows.compact(Range.all());
    store.awaitCompaction();
  }

  private void settle() {
    store.flush();
    store.awaitCompaction();
  }

  /** The blob files on disk hold so many values, with their frames and the garbage allowed. */
  private void assertHoldsValues(int count) {
    long bytes = (long) count * VALUE_BYTES;
    assertThat(Folders.sizeBytes(directory(), ".blob"))
        .isEqualTo(store.stats().blobFileBytes())
        .isBetween(bytes, (long) (1.02 * bytes / (1 - THRESHOLD)));
  }
}

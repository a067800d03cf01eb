package dev.varve.damage;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One flipped bit in a file of ordinary size, on a real disk. */
class BitRotTest {
  private static final int ROWS = 4000;

  private static final Options SEPARATING =
      Options.defaults().withKeyspace("rows", KeyspaceOptions.defaults().withValueSeparation(100));

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void aScanThrowsAtTheMiddleOfATableAndTheRestCanBeRead(ReadMode mode) throws IOException {
    try (Store store = Store.open(folder)) {
      fill(store).compact(Range.all());
    }
    Path table = flip(".table", 2);

    try (Store store = Store.open(folder, Options.defaults().withReadMode(mode));
        Cursor cursor = store.keyspace("rows").cursor(Range.all())) {
      assertReports(
          table,
          () -> {
            for (int number = 0; cursor.next(); number++) {
              assertThat(Rows.versionOf(number, cursor.value())).isOne();
            }
          });
      assertThatIllegalStateException().isThrownBy(cursor::next);
      assertThat(cursor.seek(key(ROWS - 1))).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedSeparatedValueCostsItsOwnRowAlone(ReadMode mode) throws IOException {
    try (Store store = Store.open(folder, SEPARATING)) {
      fill(store).compact(Range.all());
    }
    Path blobs = flip(".blob", 2);
    try (Store store = Store.open(folder, SEPARATING.withReadMode(mode))) {
      Keyspace rows = store.keyspace("rows");
      rows.compact(Range.all());
      List<CorruptionException> reports = new ArrayList<>();
      for (int number = 0; number < ROWS; number++) {
        try {
          assertThat(Rows.versionOf(number, rows.get(key(number)))).isOne();
        } catch (CorruptionException e) {
          reports.add(e);
        }
      }
      assertThat(reports).extracting(CorruptionException::file).containsExactly(blobs);
    }
  }

  /** No read needs the padding, but a disk that spoils it is not to be trusted. */
  @Test
  void verifyFindsDamageToEachByteOfPadding() throws IOException {
    Tuning aligned = Tuning.defaults().withBlockBytes(256).withAlignedBlocks(true);
    Options options = Options.defaults().withTuning(aligned);
    try (Store store = Store.open(folder, options)) {
      Keyspace rows = store.keyspace("rows");
      IntStream.range(0, 200).forEach(number -> rows.put(key(number), value(number, 1, 40)));
      store.flush();
    }
    Path table = only(".table");
    Pieces.Piece padding = firstPadding(table);
    try (Store store = Store.open(folder, options.readOnly())) { // A writer would repair the table.
      for (int at = padding.offset(); at < padding.end(); at++) {
        flip(table, at);
        assertReports(table, store::verify);
        flip(table, at);
      }
    }
    try (Store store = Store.open(folder, options)) {
      Keyspace rows = store.keyspace("rows");
      flip(table, padding.offset() + 4); // Its length, by which compaction finds the next block.
      assertReports(table, () -> rows.compact(Range.all()));
      assertThat(Rows.versions(rows)).hasSize(200);
      store.awaitCompaction();
      store.verify();

      flip(only(".table"), firstPadding(only(".table")).offset()); // Its checksum.
      rows.compact(Range.all());
      assertThat(Rows.versions(rows)).hasSize(200);
      store.verify();
    }
  }

  @Test
  void theOpenFailsAtATenthOfASyncedLogAndLosesNothing() throws IOException {
    try (Store store = Store.open(folder)) {
      fill(store);
    }

    assertReports(flip(".log", 10), () -> Store.open(folder));

    flip(".log", 10);
    try (Store store = Store.open(folder)) {
      assertThat(Rows.versions(store.keyspace("rows"))).hasSize(ROWS);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".table", ".blob", ".manifest"})
  void verifyFindsDamageUnderAnOpenStore(String ending) throws IOException {
    try (Store store = Store.open(folder, SEPARATING)) {
      Keyspace rows = fill(store);
      store.flush();
      assertThat(Rows.versions(rows)).hasSize(ROWS);

      assertReports(flip(ending, 2), store::verify);
    }
  }

  private static Pieces.Piece firstPadding(Path table) throws IOException {
    return new Pieces(table, Files.readAllBytes(table)).frames(Pieces.PADDING_FRAME).getFirst();
  }

  private static Keyspace fill(Store store) {
    Keyspace rows = store.keyspace("rows");
    for (int number = 0; number < ROWS; number++) {
      rows.put(key(number), value(number, 1, 100));
    }
    return rows;
  }

  /** Flips a bit at {@code 1 / divisor} of the way into the one file of a kind. */
  private Path flip(String ending, int divisor) throws IOException {
    Path path = only(ending);
    flip(path, Files.size(path) / divisor);
    return path;
  }

  private static void flip(Path path, long offset) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(offset);
      int old = file.read();
      file.seek(offset);
      file.write(old ^ 1);
    }
  }

  private Path only(String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(it -> it.toString().endsWith(ending)).findAny().orElseThrow();
    }
  }

  private static void assertReports(Path file, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(CorruptionException.class)
        .hasMessageContaining(file + " is damaged at offset");
  }
}

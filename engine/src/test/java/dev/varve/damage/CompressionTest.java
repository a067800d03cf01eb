package dev.varve.damage;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.error.CorruptionException;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.Documents;
import dev.varve.testing.Seeds;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What packed rows, dictionaries and levels save, and what becomes of them under damage. */
class CompressionTest {
  private static final int DICTIONARY_FRAME = 7;
  private static final int DOCUMENTS = 3000;
  private static final KeyspaceOptions ZSTD =
      KeyspaceOptions.defaults().withCompression(Compression.ZSTD);

  private final Workbench workbench = new Workbench();
  private SimulatedFileSystem files;
  private Options options;

  @AfterEach
  void close() {
    workbench.close();
  }

  @Test
  void shortRowsWithSharedPrefixesTakeAFewBytesEach() {
    int count = 20_000;
    long bytes =
        write(KeyspaceOptions.defaults(), count, Documents::attribute, Documents::shortValue);

    // Each has 22 bytes. RocksDB takes 8.2 with its filter, and columns would take 12.
    assertThat(bytes).isLessThan(count * 15L / 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDictionaryShrinksDocumentsUnasked(boolean separated) {
    KeyspaceOptions chosen = separated ? ZSTD.withValueSeparation(64) : ZSTD;
    double without = writeDocuments(chosen, DOCUMENTS / 4) * 4.0;
    assertThat(dictionaries(separated)).isEmpty();

    double with = writeDocuments(chosen, DOCUMENTS * 4) / 4.0;

    assertThat(dictionaries(separated)).hasSize(2);
    assertThat(with / without).isLessThan(0.5);
  }

  @Test
  void rowsWithNothingInCommonGetNoDictionary() {
    write(
        ZSTD,
        DOCUMENTS,
        row -> key(row),
        row -> {
          byte[] noise = new byte[500];
          new SplittableRandom(row).nextBytes(noise);
          return noise;
        });

    assertThat(dictionaries(false)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"LZ4", "ZSTD"})
  void aHigherLevelTakesLessSpace(Compression codec) {
    KeyspaceOptions chosen = KeyspaceOptions.defaults().withCompression(codec);
    long low =
        write(chosen.withCompressionLevel(1), 20_000, Documents::attribute, Documents::shortValue);
    long high =
        write(chosen.withCompressionLevel(19), 20_000, Documents::attribute, Documents::shortValue);

    assertThat(high).isLessThan(low * 98 / 100);
    for (int level : new int[] {0, 20}) {
      assertThatThrownBy(() -> chosen.withCompressionLevel(level))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("from 1 to 19");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eitherCopyOfADictionaryServesAlone(boolean separated) {
    writeDocuments(separated ? ZSTD.withValueSeparation(64) : ZSTD, DOCUMENTS);
    SimulatedFileSystem sound = files;
    Path file = file(separated);
    List<Pieces.Piece> copies = dictionaries(separated);
    assertThat(copies.get(1).offset() - copies.get(0).end()).isGreaterThanOrEqualTo(4096);

    for (Pieces.Piece copy : copies) {
      for (int at : new int[] {copy.offset() + 5, copy.end() - 1}) {
        files = sound.copy();
        files.disk().flipBit(file, at, 0);
        try (Store store = open()) {
          check(store, DOCUMENTS, row -> key(row), Documents::json);
          assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
          if (!separated) {
            workbench.step(1000);
            store.keyspace("k").compact(Range.all());
            store.verify();
            check(store, DOCUMENTS, row -> key(row), Documents::json);
          }
        }
      }
    }
  }

  @Test
  void withoutBothCopiesItsRowsFailAndTheOthersDoNot() {
    writeDocuments(ZSTD, DOCUMENTS);
    Path file = file(false);
    dictionaries(false).forEach(copy -> files.disk().flipBit(file, copy.end() - 1, 0));

    try (Store store = open()) {
      Keyspace rows = store.keyspace("k");
      assertThat(rows.get(key(0))).isEqualTo(Documents.json(0));
      assertThatThrownBy(() -> rows.get(key(DOCUMENTS - 1)))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContaining(file.toString());
    }
  }

  /** The checksums are made right again, so the bytes reach zstd and the unpacking. */
  @Test
  void forgedDictionariesAndFramesAreRefusedOrRead() {
    int count = 30_000;
    write(
        ZSTD,
        count,
        Documents::attribute,
        row -> Arrays.copyOfRange(Documents.json(row), 20, 40 + row % 9));
    SimulatedFileSystem sound = files;
    Path file = file(false);
    List<Pieces.Piece> pieces = new Pieces(file, sound.disk().read(file)).all();
    int firstCopy = pieces.indexOf(dictionaries(false).getFirst());
    int[] refused = {0};

    Seeds.forEach(
        40,
        0.01,
        seed -> {
          SplittableRandom random = new SplittableRandom(seed);
          Pieces.Piece piece = pieces.get(firstCopy + random.nextInt(2) * random.nextInt(3, 9));
          byte[] bytes = sound.disk().read(file).clone();
          int within = random.nextInt(7, random.nextBoolean() ? 40 : piece.length());
          bytes[piece.offset() + within] ^= (byte) random.nextInt(1, 256);
          files = sound.copy();
          files.disk().write(file, new Pieces(file, bytes).forged());
          try (Store store = open()) {
            boolean isRead =
                Parsers.accepts(() -> store.keyspace("k").scan(Range.all(), Stream::count) > 0);
            refused[0] += isRead ? 0 : 1;
          }
        });

    assertThat(refused[0]).isGreaterThan(Seeds.isReplay() ? -1 : 10);
  }

  private long writeDocuments(KeyspaceOptions chosen, int count) {
    return write(chosen, count, row -> key(row), Documents::json);
  }

  /** Returns the size of the tables and blob files, once they have been read back. */
  private long write(
      KeyspaceOptions chosen, int count, IntFunction<byte[]> keys, IntFunction<byte[]> values) {
    files = new SimulatedFileSystem(1);
    options = Options.defaults().withoutLog().withKeyspace("k", chosen);
    try (Store store = open()) {
      for (int row = 0; row < count; row++) {
        store.keyspace("k").put(keys.apply(row), values.apply(row));
      }
      store.keyspace("k").compact(Range.all());
      store.awaitCompaction();
      store.verify();
      check(store, count, keys, values);
    }
    return files.disk().files().stream()
        .filter(Pieces::hasFrames)
        .mapToLong(file -> files.disk().read(file).length)
        .sum();
  }

  private static void check(
      Store store, int count, IntFunction<byte[]> keys, IntFunction<byte[]> values) {
    Keyspace rows = store.keyspace("k");
    for (int row = 0; row < count; row++) {
      assertThat(rows.get(keys.apply(row))).isEqualTo(values.apply(row));
    }
  }

  private Store open() {
    return workbench.open(files, Workbench.DIRECTORY, options);
  }

  private Path file(boolean separated) {
    return files.disk().files().stream()
        .filter(it -> it.toString().endsWith(separated ? ".blob" : ".table"))
        .findFirst()
        .orElseThrow();
  }

  private List<Pieces.Piece> dictionaries(boolean separated) {
    return new Pieces(file(separated), files.disk().read(file(separated))).frames(DICTIONARY_FRAME);
  }
}

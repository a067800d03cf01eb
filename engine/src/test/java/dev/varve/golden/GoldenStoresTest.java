package dev.varve.golden;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.tools.FileTools;
import dev.varve.internal.tools.Item;
import dev.varve.internal.tools.SalvageReport;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Stores that earlier versions wrote must open whole. Their files are never written again.
 *
 * <p>Each is compared with a committed list of rows. For a new version of the format, run the
 * {@code main} of each class below with a new folder in {@code src/test/golden}.
 *
 * <pre>
 * v1, v2          GoldenStores      one store closed, and one copied while open
 * v1-rare         RareStates
 * v2-compressed   CompressedStore
 * v2-running      RunningStore
 * v2-maps         GoldenMapsTest
 * </pre>
 */
class GoldenStoresTest {
  private static final Path GOLDEN = Path.of("src/test/golden");
  private static final Path RUNNING = GOLDEN.resolve("v2-running");

  @TempDir Path folder;

  static List<Path> stores() throws IOException {
    return filesNamed("varve\\.manifest").stream()
        .map(Path::getParent)
        .filter(it -> !it.startsWith(RUNNING))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("stores")
  void aStoreOpensWholeAndStaysSoThroughCompaction(Path golden) throws IOException {
    List<String> rows = Files.readAllLines(golden.resolveSibling("rows.txt"));
    Path copy = folder.resolve("copy");
    GoldenStores.copy(golden, copy);

    for (Options options :
        List.of(GoldenStores.WITHOUT_CLOCK.readOnly(), GoldenStores.OPTIONS.mustExist())) {
      try (Store store = Store.open(copy, options)) {
        assertHolds(store, rows);
      }
    }
    try (Store store = Store.open(copy, GoldenStores.OPTIONS)) {
      store.keyspaceNames().forEach(name -> store.keyspace(name).compact(Range.all()));
      assertHolds(store, rows);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1/closed", "v1/crashed"})
  void itsLastWritesAreOnlyInItsLog(String name) throws IOException {
    GoldenStores.copy(GOLDEN.resolve(name), folder.resolve("copy"));
    try (Store store = Store.open(folder.resolve("copy"), GoldenStores.OPTIONS.readOnly())) {
      assertThat(store.stats().memtableBytes()).isPositive();
      assertThat(store.keyspace("sums").get(bytes("sum"))).isEqualTo(key(0b11111));
      assertThat(store.keyspace("zstd").get(key(21))).isEqualTo(bytes("ingested"));
      assertThat(store.keyspaceNames()).doesNotContain("dropped");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1/closed", "v1/crashed", "v1-rare/crashed"})
  void strangersBesideAStoreOfVersionOneStay(String name) throws IOException {
    Path copy = folder.resolve("copy");
    GoldenStores.copy(GOLDEN.resolve(name), copy);
    List<Path> strangers =
        List.of(
            Files.createFile(copy.resolve("20261231.log")),
            Files.writeString(copy.resolve("20261230.log"), "an audit line"),
            Files.writeString(copy.resolve("000001.log"), "an audit line"),
            Files.writeString(copy.resolve("000999.table"), "a table of figures"));
    for (int opens = 0; opens < 2; opens++) {
      try (Store store = Store.open(copy, GoldenStores.OPTIONS)) {
        assertHolds(store, Files.readAllLines(GOLDEN.resolve(name).resolveSibling("rows.txt")));
        assertThat(Seams.engine(store).tables.directory().nextFileNumber()).isLessThan(999);
      }
    }
    assertThat(strangers).allMatch(Files::exists);
    assertThat(copy.toFile().list()).filteredOn(file -> file.matches("\\d+\\.log")).hasSize(3);
  }

  @Test
  void leftoversOfVersionOneGoEvenIfTheFirstOpenCouldNotDeleteThem() throws IOException {
    Path copy = folder.resolve("copy");
    GoldenStores.copy(GOLDEN.resolve("v1/crashed"), copy);
    Path listed = copy.resolve("000013.table");
    Path leftover = Files.copy(listed, copy.resolve("000050.table"));
    Store.open(copy, GoldenStores.OPTIONS).close();
    assertThat(leftover).doesNotExist();

    Files.copy(GOLDEN.resolve("v1/crashed/000013.table"), leftover);
    Path delivery = Files.copy(leftover, copy.resolve("000051.table"));
    Store.open(copy, GoldenStores.OPTIONS).close();
    assertThat(leftover).doesNotExist();
    assertThat(delivery).exists();
  }

  /** Two stores of version 1 have the same names for other contents. */
  @Test
  void noNameRecursInCheckpointsOfVersionOne() throws IOException {
    Map<Path, Path> uploaded = new HashMap<>();
    for (Path golden : stores()) {
      Path copy = Files.createTempDirectory(folder, "copy").resolve("store");
      GoldenStores.copy(golden, copy);
      Path backup = copy.resolveSibling("backup");
      try (Store store = Store.open(copy, GoldenStores.OPTIONS.readOnly())) {
        for (Path file : store.checkpoint(backup).immutableFiles()) {
          assertThat(file)
              .hasSameBinaryContentAs(uploaded.computeIfAbsent(file.getFileName(), _ -> file));
        }
      }
      try (Store store = Store.open(backup, GoldenStores.OPTIONS.readOnly())) {
        assertHolds(store, Files.readAllLines(golden.resolveSibling("rows.txt")));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStoreOfVersionOneIsSalvaged(boolean withManifest) throws IOException {
    Path copy = folder.resolve("copy");
    GoldenStores.copy(GOLDEN.resolve("v1/closed"), copy);
    Files.writeString(copy.resolve("20261231.log"), "an audit line");
    if (!withManifest) {
      Files.delete(copy.resolve("varve.manifest"));
    }
    SalvageReport report =
        new FileTools(Budget.ofBytes(16 << 20)).salvage(copy, folder.resolve("rescued"));
    assertThat(report.damage()).hasSize(withManifest ? 0 : 1);
    assertThat(report.keysByKeyspace().get("zstd")).isPositive();
  }

  @Test
  void theFilesOfABulkWriterAreIngested() throws IOException {
    GoldenStores.copy(GOLDEN.resolve("v1-rare/bulk"), folder.resolve("bulk"));
    try (Store store = Store.open(folder.resolve("store"), GoldenStores.OPTIONS);
        Stream<Path> files = Files.list(folder.resolve("bulk"))) {
      store.keyspace("bulk").ingest(files.toList());

      assertThat(GoldenStores.listing(store))
          .isNotEmpty()
          .isEqualTo(
              Files.readAllLines(GOLDEN.resolve("v1-rare/rows.txt")).stream()
                  .filter(row -> row.startsWith("bulk "))
                  .toList());
    }
  }

  @Test
  void theStoresHoldEveryKindOfRecordAndEdit() throws IOException {
    List<Item> items = new ArrayList<>();
    for (Path file : filesNamed(".*\\.(log|manifest)")) {
      new FileTools(Budget.ofBytes(16 << 20)).inspect(file, true, items::add);
    }

    assertThat(items.stream().map(Item::type).distinct())
        .containsExactlyInAnyOrder(
            ("log start batch row range-delete mark continued torn-tail manifest edit identity"
                    + " flushed seal time add-keyspace set-merger drop-keyspace add-table"
                    + " remove-table add-blob set-options drop-sequence retention keep")
                .split(" ", -1));
    assertThat(items).extracting(it -> it.fields().get("codec")).contains("none", "lz4", "zstd");
    assertThat(items).extracting(it -> it.fields().get("level")).contains(0, 14, 15);
  }

  @Test
  void optionsKeptCommitsAndBackupsReadAsTheyWereWritten() throws IOException {
    RunningStore.write(folder.resolve("today"));

    assertThat(RunningStore.listing(RUNNING, folder.resolve("restored")))
        .isEqualTo(Files.readAllLines(RUNNING.resolve("rows.txt")))
        .isEqualTo(Files.readAllLines(folder.resolve("today/rows.txt")));
  }

  @Test
  void theSameWritesMeanTheSameToday() throws IOException {
    GoldenStores.write(folder.resolve("usual"));
    RareStates.write(folder.resolve("rare"), folder.resolve("scratch"));

    CompressedStore.write(folder.resolve("compressed"));

    assertThat(folder.resolve("compressed/rows.txt"))
        .hasSameTextualContentAs(GOLDEN.resolve("v2-compressed/rows.txt"));
    assertThat(folder.resolve("usual/rows.txt"))
        .hasSameTextualContentAs(GOLDEN.resolve("v1/rows.txt"));
    assertThat(folder.resolve("rare/rows.txt"))
        .hasSameTextualContentAs(GOLDEN.resolve("v1-rare/rows.txt"));
  }

  private static List<Path> filesNamed(String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(GOLDEN)) {
      return files.filter(file -> file.getFileName().toString().matches(pattern)).sorted().toList();
    }
  }

  /** Gets use the filters and indexes, which a scan does not need. */
  private static void assertHolds(Store store, List<String> rows) {
    store.verify();
    assertThat(GoldenStores.listing(store)).isEqualTo(rows);
    for (String name : store.keyspaceNames()) {
      Keyspace keyspace = store.keyspace(name);
      for (Entry row : keyspace.scan(Range.all(), Stream::toList)) {
        assertThat(keyspace.get(row.key())).isEqualTo(row.value());
      }
      long withPrefix = keyspace.scan(Range.prefix(new byte[7]), Stream::count);
      assertThat(withPrefix)
          .isEqualTo(
              rows.stream().filter(row -> row.startsWith(name + " 0x00000000000000")).count());
    }
  }
}

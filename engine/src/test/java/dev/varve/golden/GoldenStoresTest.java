package dev.varve.golden;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Stores that earlier versions wrote must open whole. Their files are never written again. */
class GoldenStoresTest {
  private static final Path GOLDEN = Path.of("src/test/golden");

  @TempDir Path folder;

  static List<Path> stores() throws IOException {
    try (Stream<Path> versions = Files.list(GOLDEN)) {
      return versions
          .sorted()
          .flatMap(version -> GoldenStores.NAMES.stream().map(version::resolve))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("stores")
  void aStoreOpensWholeAndStaysSoThroughCompaction(Path golden) throws IOException {
    List<String> rows = Files.readAllLines(golden.resolveSibling("rows.txt"));
    Path copy = folder.resolve("copy");
    GoldenStores.copy(golden, copy);

    for (Options options :
        List.of(GoldenStores.OPTIONS.readOnly(), GoldenStores.OPTIONS.mustExist())) {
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
  @MethodSource("stores")
  void itsLastWritesAreOnlyInItsLog(Path golden) throws IOException {
    GoldenStores.copy(golden, folder.resolve("copy"));
    try (Store store = Store.open(folder.resolve("copy"), GoldenStores.OPTIONS.readOnly())) {
      assertThat(store.stats().memtableBytes()).isPositive();
      assertThat(store.keyspace("sums").get(bytes("sum"))).isEqualTo(key(0b11111));
      assertThat(store.keyspace("zstd").get(key(21))).isEqualTo(bytes("ingested"));
      assertThat(store.keyspaceNames()).doesNotContain("dropped");
    }
  }

  @Test
  void theSameWritesMeanTheSameToday() throws IOException {
    GoldenStores.write(folder.resolve("today"));
    assertThat(folder.resolve("today/rows.txt"))
        .hasSameTextualContentAs(stores().getLast().resolveSibling("rows.txt"));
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
    }
    long withPrefix = store.keyspace("lz4").scan(Range.prefix(new byte[7]), Stream::count);
    assertThat(withPrefix)
        .isEqualTo(rows.stream().filter(row -> row.startsWith("lz4 0x00000000000000")).count());
  }
}

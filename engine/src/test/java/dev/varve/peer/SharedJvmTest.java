package dev.varve.peer;

import static dev.varve.testing.Rows.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Documents;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;

/** Services that move from RocksDB have both in one JVM, and its library has a zstd of its own. */
class SharedJvmTest {
  private static final int ROWS = 4000;

  @TempDir Path folder;

  /** Which of the two libraries zstd-jni binds to changes from one JVM to the next. */
  @RepeatedTest(4)
  void dictionariesWorkBesideRocksDb() throws Exception {
    assertThat(ChildJvm.run(ChildJvm.command(SharedJvmTest.class, folder)))
        .contains(ROWS + " right");
  }

  public static void main(String[] arguments) {
    RocksDB.loadLibrary();
    KeyspaceOptions zstd = KeyspaceOptions.defaults().withCompression(Compression.ZSTD);
    try (Store store =
        Store.open(Path.of(arguments[0]), Options.defaults().withKeyspace("k", zstd))) {
      Keyspace rows = store.keyspace("k");
      for (int row = 0; row < ROWS; row++) {
        rows.put(key(row), Documents.json(row));
      }
      rows.compact(Range.all());
      int right = 0;
      for (int row = 0; row < ROWS; row++) {
        right += Arrays.equals(rows.get(key(row)), Documents.json(row)) ? 1 : 0;
      }
      System.out.println(right + " right");
    }
  }
}

package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Store;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDB;

/** An open that is refused names the cause and changes nothing. */
class ForeignFolderTest {
  @TempDir Path folder;

  @Test
  void unrelatedFiles() throws IOException {
    Files.writeString(folder.resolve("000001.log"), "Somebody else's log");
    assertRefused(folder, Options.defaults(), "is not a Varve store and not empty");
  }

  @Test
  void aFile() throws IOException {
    Path file = Files.writeString(folder.resolve("notes"), "Not a folder");
    assertRefused(file, Options.defaults(), "is a file");
  }

  @Test
  void aStoreThatMustExistAndDoesNot() throws IOException {
    assertRefused(folder.resolve("missing"), Options.defaults().mustExist(), "no Varve store");
    assertRefused(folder, Options.defaults().mustExist(), "no Varve store");
  }

  @Test
  void aRocksDbFolder() throws Exception {
    try (RocksDB rocks = RocksDB.open(folder.toString())) {
      rocks.put(Rows.key(1), Rows.key(1));
    }
    assertRefused(folder, Options.defaults(), "RocksDB");
  }

  @ParameterizedTest
  @ValueSource(strings = {".manifest", ".log"})
  void aNewerFormat(String extension) throws IOException {
    try (Store store = Store.open(folder)) {
      store.keyspace("rows").put(Rows.key(1), Rows.key(1));
    }
    for (Path file : contents().keySet()) {
      if (file.toString().endsWith(extension)) {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(8, 999);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.slice(0, 20));
        Files.write(file, bytes.putInt(20, (int) checksum.getValue()).array());
      }
    }
    assertRefused(folder, Options.defaults(), extension + " was written by a newer version");
  }

  private void assertRefused(Path directory, Options options, String cause) throws IOException {
    Map<Path, String> before = contents();
    assertThatThrownBy(() -> Store.open(directory, options))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContainingAll(directory.toString(), cause);
    assertThat(contents()).isEqualTo(before);
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new HashMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        contents.put(
            path,
            Files.isDirectory(path) ? "" : HexFormat.of().formatHex(Files.readAllBytes(path)));
      }
    }
    return contents;
  }
}

package dev.varve.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import picocli.CommandLine;

/** Makes RocksDB databases and imports them. Each import must leave its source as it was. */
abstract class ImportFixture {
  private final ArrayDeque<AutoCloseable> natives = new ArrayDeque<>();

  @TempDir Path folder;
  Path source;
  Path target;
  String warnings = "";

  @BeforeEach
  void nameFolders() {
    RocksDB.loadLibrary();
    source = folder.resolve("rocks");
    target = folder.resolve("store");
  }

  @AfterEach
  void freeNatives() throws Exception {
    while (!natives.isEmpty()) {
      natives.pop().close();
    }
  }

  <T extends AutoCloseable> T keep(T object) {
    natives.push(object);
    return object;
  }

  Options options() {
    return keep(new Options()).setCreateIfMissing(true).setAllowFAllocate(false);
  }

  RocksDB open(Options options) throws RocksDBException {
    return RocksDB.open(options, source.toString());
  }

  ColumnFamilyHandle family(RocksDB db, String name, ColumnFamilyOptions options)
      throws RocksDBException {
    return db.createColumnFamily(new ColumnFamilyDescriptor(bytes(name), keep(options)));
  }

  void flush(RocksDB db) throws RocksDBException {
    db.flush(keep(new FlushOptions()));
  }

  /** Returns what the database then shows. */
  static Map<String, String> write(RocksDB db, int from, int to) throws RocksDBException {
    for (int row = from; row < to; row++) {
      db.put(bytes("row%05d".formatted(row)), bytes("value %05d".formatted(row)));
    }
    return rowsOf(db);
  }

  static Map<String, String> rowsOf(RocksDB db) throws RocksDBException {
    Map<String, String> rows = new TreeMap<>();
    try (RocksIterator cursor = db.newIterator()) {
      for (cursor.seekToFirst(); cursor.isValid(); cursor.next()) {
        rows.put(text(cursor.key()), text(cursor.value()));
      }
      cursor.status();
    }
    return rows;
  }

  /** Makes the source a copy of what it is now, as a killed process would leave it. */
  void goOnWithACopy() throws IOException {
    Path copy = Files.createTempDirectory(folder, "copy");
    FileUtils.copyDirectory(source.toFile(), copy.toFile());
    source = copy;
  }

  /** Imports into a new store, and returns the rows of its default keyspace. */
  Map<String, String> imported(String... flags) throws IOException {
    FileUtils.deleteDirectory(target.toFile());
    List<String> arguments = new ArrayList<>(List.of("rocksdb", "" + source, "" + target));
    arguments.addAll(List.of(flags));
    Map<Path, Integer> before = fingerprint();
    PrintStream standardError = System.err;
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    System.setErr(new PrintStream(said, true, ISO_8859_1));
    try {
      CommandLine.populateCommand(new ImportCommand(), arguments.toArray(String[]::new)).copy();
    } finally {
      System.setErr(standardError);
      warnings = said.toString(ISO_8859_1);
      assertThat(fingerprint()).isEqualTo(before);
    }
    Map<String, String> rows = new TreeMap<>();
    try (Store store = Store.open(target, dev.varve.options.Options.defaults().readOnly());
        Cursor cursor = store.keyspace("default").cursor(Range.all())) {
      while (cursor.next()) {
        rows.put(text(cursor.key()), text(cursor.value()));
      }
    }
    return rows;
  }

  void assertRefused(String... causes) {
    assertThatThrownBy(this::imported).hasMessageContainingAll(causes);
    assertThat(target).doesNotExist();
  }

  /** The files of the source with such names, oldest first. */
  List<Path> files(String pattern) throws IOException {
    try (Stream<Path> files = Files.list(source)) {
      return files.filter(it -> it.getFileName().toString().matches(pattern)).sorted().toList();
    }
  }

  void delete(String pattern) throws IOException {
    assertThat(files(pattern)).isNotEmpty();
    for (Path file : files(pattern)) {
      Files.delete(file);
    }
  }

  void editOptions(UnaryOperator<String> edit) throws IOException {
    Path file = files("OPTIONS-\\d+").getLast();
    Files.writeString(file, edit.apply(Files.readString(file, ISO_8859_1)), ISO_8859_1);
  }

  static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  /** Leaves out the diagnostic logs, to which a database that is still open may add. */
  private Map<Path, Integer> fingerprint() throws IOException {
    Map<Path, Integer> hashes = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(it -> !it.startsWith(target)).toList()) {
        boolean isCompared = Files.isRegularFile(file) && !file.endsWith("LOG");
        hashes.put(file, isCompared ? Arrays.hashCode(Files.readAllBytes(file)) : 0);
      }
    }
    return hashes;
  }
}

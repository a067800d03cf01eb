package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.DbPath;
import org.rocksdb.Options;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** The shapes, formats and places of a source's tables. */
class ImportTablesTest extends ImportFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "num_levels=9;level_compaction_dynamic_level_bytes=true",
        "num_levels=40;compaction_style=kCompactionStyleUniversal",
        "compaction_style=kCompactionStyleFIFO",
        "prefix_extractor=fixed:7;table_factory={id=PlainTable}",
        "prefix_extractor=capped:7;table_factory={id=PlainTable;encoding_type=kPrefix}",
        "table_factory={id=PlainTable;hash_table_ratio=0;user_key_len=8}",
        "table_factory={id=CuckooTable}",
        "prefix_extractor=fixed:7;block_based_table_factory={index_type=kHashSearch}",
        "enable_blob_files=true;min_blob_size=0"
      })
  void aHealthySourceArrivesWhole(String settings) throws Exception {
    Properties properties = new Properties();
    properties.put("disable_auto_compactions", "true;" + settings);
    ColumnFamilyOptions ofFamily =
        keep(ColumnFamilyOptions.getColumnFamilyOptionsFromProps(properties));
    Options options = keep(new Options(keep(new DBOptions()), ofFamily));
    Map<String, String> rows;
    try (RocksDB db = open(options.setCreateIfMissing(true).setAllowMmapReads(true))) {
      write(db, 0, 100);
      db.compactRange();
      write(db, 90, 150);
      flush(db);
      db.delete(bytes("row00007"));
      rows = write(db, 150, 160);
    }
    assertThat(imported()).hasSize(159).isEqualTo(rows);
    assertThat(warnings).isEmpty();
  }

  @Test
  void tablesInOtherFoldersAreFoundOrAskedFor() throws Exception {
    Path slow = folder.resolve("slow disk");
    List<DbPath> paths = List.of(new DbPath(folder.resolve("fast"), 0), new DbPath(slow, 1L << 40));
    Map<String, String> rows;
    try (RocksDB db = open(options().setDbPaths(paths))) {
      write(db, 0, 10);
      flush(db);
      write(db, 5, 15);
      db.compactRange(
          db.getDefaultColumnFamily(),
          null,
          null,
          keep(new CompactRangeOptions()).setTargetPathId(1));
      rows = write(db, 15, 20);
      flush(db);
    }
    assertThat(imported()).isEqualTo(rows);

    Path moved = Files.move(slow, folder.resolve("moved"));
    assertRefused(".sst", "db_paths", "--db-path");
    assertThat(imported("--db-path", moved.toString())).isEqualTo(rows);
  }

  @Test
  void aTableThatReadsTwoWaysFailsTheCheck() throws Exception {
    Options options =
        options()
            .useFixedLengthPrefixExtractor(3)
            .setTableFormatConfig(new PlainTableConfig().setStoreIndexInFile(true));
    try (RocksDB db = open(options)) {
      write(db, 0, 10);
      flush(db);
    }
    Path table = files(".*\\.sst").getFirst(); // This format has no checksums.
    Files.write(table, bytes(text(Files.readAllBytes(table)).replace("row00009", "rox00009")));
    assertRefused("rox00009", "lookup");
  }

  @Test
  void withoutAnOptionsFileADeepSourceStillArrives() throws Exception {
    Map<String, String> rows;
    try (RocksDB db = open(options().setNumLevels(9))) {
      rows = write(db, 0, 10);
      db.compactRange();
    }
    delete("OPTIONS-.*");
    assertThat(imported()).isEqualTo(rows);
  }

  @Test
  void aRowWithNamedColumnsIsRefusedUntilItIsGone() throws Exception {
    Options options = options().setDisableAutoCompactions(true);
    try (RocksDB db = open(options)) {
      putColumns(db, "a", "", "only the default");
      putColumns(db, "wide", "", "shown", "size", "hidden");
      putColumns(db, "x", "colour", "hidden");
    }
    assertRefused("wide columns", "\"wide\"");
    try (RocksDB db = open(options)) {
      db.put(bytes("wide"), bytes("plain"));
    }
    assertRefused("wide columns", "\"x\"");
    try (RocksDB db = open(options)) {
      db.delete(bytes("x"));
    }
    assertThat(imported()).isEqualTo(Map.of("a", "only the default", "wide", "plain"));
  }

  @Test
  void aPointerOfTheStackedBlobDbIsNotTakenForAValue() throws Exception {
    try (RocksDB db = open(options())) {
      writeEntry(db, 0x11, "k", "\1\7\36\5\0"); // Five bytes at offset 30 of file 7.
    }
    assertRefused("BlobDB");
  }

  private void putColumns(RocksDB db, String key, String... namesAndValues) throws Exception {
    ByteArrayOutputStream entity = new ByteArrayOutputStream();
    entity.write(1);
    entity.write(namesAndValues.length / 2);
    StringBuilder values = new StringBuilder();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      entity.write(bytes(sized(namesAndValues[i])));
      entity.write(namesAndValues[i + 1].length());
      values.append(namesAndValues[i + 1]);
    }
    writeEntry(db, 0x16, key, text(entity.toByteArray()) + values);
  }

  /** For the kinds of write that the Java binding has no call for. */
  private void writeEntry(RocksDB db, int tag, String key, String value) throws Exception {
    String batch = "\0".repeat(8) + "\1\0\0\0" + (char) tag + sized(key) + sized(value);
    db.write(keep(new WriteOptions()), keep(new WriteBatch(bytes(batch))));
  }

  private static String sized(String text) {
    return (char) text.length() + text;
  }
}

package dev.varve.blackbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.CassandraValueMergeOperator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.StringAppendOperator;

class ImportIT {
  @TempDir Path folder;
  private Cli varve;

  @BeforeEach
  void setUp() {
    varve = new Cli(folder);
    RocksDB.loadLibrary();
  }

  @Test
  void everyFamilyArrivesWithItsLogAndOperandsAndTheSourceIsUntouched() throws Exception {
    try (Options options =
            new Options().setCreateIfMissing(true).setWalDir(folder.resolve("logs").toString());
        StringAppendOperator append = new StringAppendOperator(':');
        ColumnFamilyOptions merging = new ColumnFamilyOptions().setMergeOperator(append);
        RocksDB db = RocksDB.open(options, folder.resolve("rocks").toString());
        ColumnFamilyHandle tags =
            db.createColumnFamily(new ColumnFamilyDescriptor(bytes("tags #1"), merging));
        ColumnFamilyHandle _ =
            db.createColumnFamily(new ColumnFamilyDescriptor(bytes("empty"), merging))) {
      db.put(bytes("gone"), bytes("x"));
      db.put(bytes(""), bytes("in a table"));
      db.compactRange();
      db.delete(bytes("gone"));
      db.put(bytes("k"), bytes("in the log"));
      db.merge(tags, bytes("t"), bytes("a"));
      db.merge(tags, bytes("t"), bytes("b"));
    }
    String before = varve.shell("cksum rocks/* logs/*").succeeds();

    assertThat(varve.run("import", "rocksdb", "rocks", "db").succeeds())
        .contains(
            "default: 2 rows, SHA-256 ",
            "tags #1: 1 row",
            "merger varve.append:3a",
            "empty: 0 rows");

    varve.shell("cksum rocks/* logs/*").prints(before);
    varve.run("keyspaces", "db").prints("default\nempty\ntags #1\n");
    varve.run("scan", "db").prints(" ==> in a table\nk ==> in the log\n");
    varve.run("get", "db", "t", "--keyspace", "tags #1").prints("a:b\n");
    varve.run("import", "rocksdb", "rocks", "db").failsWith(2, "not empty");
    varve.run("import", "rocksdb", "rocks", "rocks/db").failsWith(2, "inside");
    varve.run("import", "rocksdb", "db", "other").failsWith(2, "not a RocksDB database");
  }

  @Test
  void anyDelimiterJoinsOperands() throws Exception {
    List<String> delimiters = List.of(" ", "\n", "\t", ";", "=", "#", "\\", ", ", "");
    try (Options options = new Options().setCreateIfMissing(true);
        RocksDB db = RocksDB.open(options, folder.resolve("rocks").toString())) {
      for (int i = 0; i < delimiters.size(); i++) {
        try (StringAppendOperator append = new StringAppendOperator(delimiters.get(i));
            ColumnFamilyOptions merging = new ColumnFamilyOptions().setMergeOperator(append);
            ColumnFamilyHandle family =
                db.createColumnFamily(new ColumnFamilyDescriptor(bytes("f" + i), merging))) {
          db.merge(family, bytes("k"), bytes("a"));
          db.merge(family, bytes("k"), bytes("b"));
        }
      }
    }
    varve.run("import", "rocksdb", "rocks", "db").succeeds();
    try (Store store = Store.open(folder.resolve("db"))) {
      for (int i = 0; i < delimiters.size(); i++) {
        assertThat(store.keyspace("f" + i).get(bytes("k")))
            .asString(UTF_8)
            .isEqualTo("a" + delimiters.get(i) + "b");
      }
    }
  }

  @Test
  void whatCannotBeCopiedFaithfullyIsRefusedByName() throws Exception {
    try (Options reversed =
            new Options().setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR);
        CassandraValueMergeOperator operator = new CassandraValueMergeOperator(0);
        Options merging = new Options().setMergeOperator(operator)) {
      RocksDB.open(reversed.setCreateIfMissing(true), folder.resolve("reversed").toString())
          .close();
      RocksDB.open(merging.setCreateIfMissing(true), folder.resolve("merging").toString()).close();
    }
    varve
        .run("import", "rocksdb", "reversed", "db")
        .failsWith(2, "rocksdb.ReverseBytewiseComparator");
    varve.run("import", "rocksdb", "merging", "db").failsWith(2, "CassandraValueMergeOperator");
    varve
        .shell("rm reversed/OPTIONS-* && \"$VARVE\" import rocksdb reversed db")
        .failsWith(2, "rocksdb.ReverseBytewiseComparator");
    assertThat(folder.resolve("db")).doesNotExist();
  }

  @Test
  void aDamagedSourceLeavesNoStore() throws Exception {
    try (Options options = new Options().setCreateIfMissing(true);
        RocksDB db = RocksDB.open(options, folder.resolve("rocks").toString())) {
      for (int row = 0; row < 5000; row++) {
        db.put(bytes("key" + row), bytes("value" + row));
      }
      db.compactRange();
    }
    varve.shell("printf XXXX | dd of=$(ls rocks/*.sst) bs=1 seek=20000 conv=notrunc").succeeds();
    varve.run("import", "rocksdb", "rocks", "db").failsWith(4, "checksum");
    assertThat(folder.resolve("db")).doesNotExist();
  }

  @Test
  void anOpenSourceIsRefusedAndAnAcceptedLossIsReported() throws Exception {
    try (Options options = new Options().setCreateIfMissing(true);
        RocksDB db = RocksDB.open(options, folder.resolve("rocks").toString())) {
      db.put(bytes("k"), bytes("v"));
      varve.run("import", "rocksdb", "rocks", "db").failsWith(4, "open in another process");
    }
    String torn =
        "printf x >> $(ls rocks/*.log) && \"$VARVE\" import rocksdb rocks db --json --accept-log-loss";
    assertThat(varve.shell(torn).succeeds())
        .contains("\"rows\":1,", "\"merger\":null", "\"log_loss\":true");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}

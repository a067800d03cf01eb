package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.StringAppendOperator;

/** Operands are folded as the source would, and so are those that come after the import. */
class ImportMergersTest extends ImportFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "uint64add",
        "max",
        "bytesxor",
        "put",
        "put_v1",
        "stringappend",
        "stringappendtest"
      })
  void theStoreGoesOnAsTheSourceWould(String operator) throws Exception {
    Options options = options().setMergeOperatorName(operator);
    SplittableRandom random = new SplittableRandom(operator.hashCode());
    boolean isSum = operator.equals("uint64add");
    try (RocksDB db = open(options)) {
      for (int i = 0; i < 60; i++) {
        db.merge(bytes("k" + random.nextInt(20)), value(random, isSum));
      }
    }
    imported();

    try (RocksDB db = open(options);
        Store store = Store.open(target)) {
      Keyspace rows = store.keyspace("default");
      for (int i = 0; i < 500; i++) {
        byte[] key = bytes("k" + random.nextInt(30));
        int choice = random.nextInt(10);
        byte[] value = value(random, isSum && choice > 1);
        if (choice == 0) {
          db.delete(key);
          rows.delete(key);
        } else if (choice == 1) {
          db.put(key, value);
          rows.put(key, value);
        } else {
          db.merge(key, value);
          rows.merge(key, value);
        }
        assertThat(rows.get(key)).isEqualTo(db.get(key));
      }
    }
  }

  /** RocksDB's sortlist reads on past each operand, so it may fold "2,10" as "2,107". */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void operandsOfASortedListAreRefused(boolean isFlushed) throws Exception {
    try (RocksDB db = open(options().setMergeOperatorName("sortlist"))) {
      db.merge(bytes("k"), bytes("2,10"));
      if (isFlushed) {
        db.flush(keep(new FlushOptions()));
      }
    }
    assertRefused("sortlist", "'default'", "past the end");
  }

  @Test
  void aSortedListGoesOnGrowing() throws Exception {
    try (RocksDB db = open(options().setMergeOperatorName("sortlist"))) {
      db.put(bytes("k"), bytes("-1,2,9,10"));
    }
    assertThat(imported()).isEqualTo(Map.of("k", "-1,2,9,10"));
    try (Store store = Store.open(target)) {
      store.keyspace("default").merge(bytes("k"), bytes("3"));
      assertThat(store.keyspace("default").get(bytes("k"))).isEqualTo(bytes("-1,2,3,9,10"));
    }
  }

  @Test
  void aDelimiterKeepsItsBytes() throws Exception {
    List<StringAppendOperator> operators = new ArrayList<>();
    "\0\1\r\u001c\u0080\u0085\u00a0\u00ff"
        .chars()
        .forEach(it -> operators.add(keep(new StringAppendOperator((char) it))));
    List.of("\0", "\u00e9", " \u2192 ", "\uD83D\uDE00", "\r\n", "a=b", "=nullptr")
        .forEach(it -> operators.add(keep(new StringAppendOperator(it))));
    List<String> joined = new ArrayList<>();
    try (RocksDB db = open(options())) {
      for (StringAppendOperator operator : operators) {
        try (ColumnFamilyHandle family =
            family(db, "f" + joined.size(), new ColumnFamilyOptions().setMergeOperator(operator))) {
          db.merge(family, bytes("k"), bytes("a"));
          db.merge(family, bytes("k"), bytes("a"));
          joined.add(text(db.get(family, bytes("k"))));
        }
      }
    }
    imported();
    try (Store store = Store.open(target)) {
      for (int i = 0; i < joined.size(); i++) {
        Keyspace rows = store.keyspace("f" + i);
        rows.merge(bytes("k"), bytes("a"));
        assertThat(text(rows.get(bytes("k"))))
            .isEqualTo(joined.get(i) + joined.get(i).substring(1));
      }
    }
  }

  @Test
  void aDelimiterIsNeverGuessed() throws Exception {
    try (RocksDB db = open(options().setMergeOperator(keep(new StringAppendOperator('|'))))) {
      db.merge(bytes("k"), bytes("a"));
      db.merge(bytes("k"), bytes("b"));
    }
    editOptions(it -> it.replace("delimiter=|", "delimiter=\u00ff\u00fe"));
    assertRefused("delimiter", "fffe");

    editOptions(it ->
        it.replaceAll("merge_operator=.*", "merge_operator=StringAppendOperator")
            .replaceAll("rocksdb_version=.*", "rocksdb_version=6.2.2"));
    assertRefused("--delimiter");
    assertThat(imported("--delimiter", "7c")).isEqualTo(Map.of("k", "a|b"));

    delete("OPTIONS-.*");
    assertRefused("merge", "OPTIONS");
  }

  @Test
  void anOperatorThatWrapsAKnownOneIsNotTakenForIt() throws Exception {
    open(options()).close();
    editOptions(it ->
        it.replace("merge_operator=nullptr", "merge_operator={inner={id=MaxOperator;};id=Mine;}"));
    assertRefused("merge operator Mine");
  }

  private static byte[] value(SplittableRandom random, boolean hasEightBytes) {
    byte[] value = new byte[hasEightBytes ? 8 : random.nextInt(10)];
    random.nextBytes(value);
    return value;
  }
}

package dev.varve.cli;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.rocksdb.RocksDBException;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.TransactionOptions;
import org.rocksdb.TxnDBWritePolicy;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** Sources that a {@code TransactionDB} wrote. No file says under which policy. */
class ImportTransactionsTest extends ImportFixture {
  @ParameterizedTest
  @EnumSource(TxnDBWritePolicy.class)
  void exactlyTheCommittedRowsArrive(TxnDBWritePolicy policy) throws Exception {
    SplittableRandom random = new SplittableRandom(policy.getValue());
    Map<String, String> committed = new TreeMap<>();
    List<Transaction> begun = new ArrayList<>();
    try (TransactionDB db = open(policy)) {
      for (int i = 0; i < 40; i++) {
        Transaction transaction = db.beginTransaction(keep(new WriteOptions()));
        begun.add(transaction);
        transaction.setName("t" + i);
        Map<String, String> writes = new TreeMap<>();
        for (int row = 0; row < 3; row++) {
          String key = "k" + random.nextInt(20);
          transaction.put(bytes(key), bytes("by " + i));
          writes.put(key, "by " + i);
        }
        boolean isLast = i == 39;
        if (isLast || random.nextBoolean()) {
          transaction.prepare();
        }
        if (isLast || random.nextInt(10) == 0) {
          flush(db);
        }
        if (!isLast && random.nextInt(4) == 0) {
          transaction.rollback();
        } else if (!isLast) {
          transaction.commit();
          committed.putAll(writes);
        }
      }
      db.syncWal();
      goOnWithACopy();
      begun.getLast().rollback();
      begun.forEach(Transaction::close);
    }
    assertThat(imported()).isEqualTo(committed);
    assertThat(warnings).contains("t39", "prepared").doesNotContain("t38");

    delete("OPTIONS-.*");
    assertThat(imported()).isEqualTo(committed);
  }

  /** Under this policy a batch takes one sequence number, and not one for each row. */
  @Test
  void theLaterOfTwoBatchesWinsWhereNothingWasPrepared() throws Exception {
    Map<String, String> rows;
    try (TransactionDB db = open(TxnDBWritePolicy.WRITE_PREPARED)) {
      WriteBatch batch = keep(new WriteBatch());
      for (String key : List.of("a", "b", "c", "d")) {
        batch.put(bytes(key), bytes("old"));
      }
      db.write(keep(new WriteOptions()), batch);
      db.put(bytes("d"), bytes("new"));
      rows = rowsOf(db);
    }
    assertThat(imported()).isEqualTo(rows).containsEntry("d", "new");
  }

  @Test
  void aNumberThatAnEmptyBatchTookIsNoLostWrite() throws Exception {
    try (TransactionDB db = open(TxnDBWritePolicy.WRITE_PREPARED)) {
      db.write(keep(new WriteOptions()), keep(new WriteBatch()));
    }
    Map<String, String> rows;
    try (TransactionDB db = open(TxnDBWritePolicy.WRITE_PREPARED)) {
      rows = write(db, 0, 3);
    }
    assertThat(imported()).isEqualTo(rows);
  }

  @Test
  void rowsThatWereWrittenBeforeAnyPrepareArriveOnlyOnceCommitted() throws Throwable {
    Path live = source;
    try (TransactionDB db = open(TxnDBWritePolicy.WRITE_UNPREPARED);
        Transaction large = db.beginTransaction(keep(new WriteOptions()), writingAtOnce())) {
      large.setName("large");
      for (int row = 0; row < 5; row++) {
        large.put(bytes("k" + row), bytes("v"));
      }
      flush(db);
      goOnWithACopy();
      assertRefused("'large'", "WRITE_UNPREPARED");
      large.prepare();
      large.commit();
    }
    source = live;
    assertThat(imported()).hasSize(5);
  }

  /** Only RocksDB's C interface has this option. */
  @SuppressWarnings("restricted")
  private TransactionOptions writingAtOnce() throws Throwable {
    TransactionOptions options = keep(new TransactionOptions());
    Linker.nativeLinker()
        .downcallHandle(
            SymbolLookup.loaderLookup()
                .findOrThrow("rocksdb_transaction_options_set_write_batch_flush_threshold"),
            FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG))
        .invokeExact(options.getNativeHandle(), 1L);
    return options;
  }

  private TransactionDB open(TxnDBWritePolicy policy) throws RocksDBException {
    TransactionDBOptions transactions = keep(new TransactionDBOptions()).setWritePolicy(policy);
    return TransactionDB.open(
        options().setDisableAutoCompactions(true), transactions, source.toString());
  }
}

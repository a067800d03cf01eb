package dev.varve.bench.engine;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.spi.Merger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.rocksdb.Transaction;
import org.rocksdb.WriteOptions;

/** What {@link ContentionBenchmark} asks of an engine. Both get 512 MiB. */
interface ContendedStore extends AutoCloseable {
  long CACHE_BYTES = 256 << 20;

  void put(byte[] key, byte[] value) throws Exception;

  int get(byte[] key, byte[] into) throws Exception;

  /** Moves 1 between two balances in a transaction, again after each conflict. */
  void transfer(byte[] from, byte[] to) throws Exception;

  @Override
  void close();

  static byte[] plus(byte[] balance, long amount) {
    return ByteBuffer.allocate(8).putLong(ByteBuffer.wrap(balance).getLong() + amount).array();
  }

  /** It uses only what the release has too. */
  final class Varve implements ContendedStore {
    final Keyspace rows;
    private final Store store;

    Varve(Path folder, Durability durability) {
      Options options =
          Options.defaults()
              .withBudget(Budget.ofBytes(2 * CACHE_BYTES))
              .withDurability(durability)
              .withKeyspace("rows", KeyspaceOptions.defaults().withMerger(Merger.longSum()));
      store = Store.open(folder, options);
      rows = store.keyspace("rows");
    }

    @Override
    public void put(byte[] key, byte[] value) {
      rows.put(key, value);
    }

    @Override
    public int get(byte[] key, byte[] into) {
      return rows.get(key, into);
    }

    @Override
    public void transfer(byte[] from, byte[] to) {
      store.transact(transaction ->
          transaction
              .put(rows, from, plus(transaction.view(rows).get(from), -1))
              .put(rows, to, plus(transaction.view(rows).get(to), 1)));
    }

    @Override
    public void close() {
      store.close();
    }
  }

  /** As the lab tunes it. Its transactions take no snapshot, and each thread reuses one. */
  final class Rocks implements ContendedStore {
    private final RocksDB db;
    private final WriteOptions writes;
    private final ReadOptions reads;

    @SuppressWarnings("ThreadLocalUsage") // A JVM has one store.
    private final ThreadLocal<Transaction> reused = new ThreadLocal<>();

    Rocks(Path folder, Durability durability, boolean transacts) throws RocksDBException {
      RocksDB.loadLibrary();
      EngineSettings settings =
          new EngineSettings(CACHE_BYTES, ReadMode.BUFFERED, Compression.LZ4, durability);
      org.rocksdb.Options options = new RocksDbOptions(settings, false).options();
      db =
          transacts
              ? OptimisticTransactionDB.open(options, folder.toString())
              : RocksDB.open(options, folder.toString());
      writes = new WriteOptions().setSync(durability == Durability.POWER_LOSS);
      reads = new ReadOptions();
    }

    @Override
    public void put(byte[] key, byte[] value) throws RocksDBException {
      db.put(writes, key, value);
    }

    @Override
    public int get(byte[] key, byte[] into) throws RocksDBException {
      return db.get(reads, key, into);
    }

    @Override
    public void transfer(byte[] from, byte[] to) throws RocksDBException {
      OptimisticTransactionDB transactions = (OptimisticTransactionDB) db;
      while (true) {
        Transaction old = reused.get();
        Transaction transaction =
            old == null
                ? transactions.beginTransaction(writes)
                : transactions.beginTransaction(writes, old);
        reused.set(transaction);
        transaction.put(from, plus(transaction.getForUpdate(reads, from, true), -1));
        transaction.put(to, plus(transaction.getForUpdate(reads, to, true), 1));
        try {
          transaction.commit();
          return;
        } catch (RocksDBException e) {
          Status.Code code = e.getStatus().getCode();
          if (code != Status.Code.Busy && code != Status.Code.TryAgain) {
            throw e;
          }
        }
      }
    }

    @Override
    public void close() {
      db.close();
    }
  }
}

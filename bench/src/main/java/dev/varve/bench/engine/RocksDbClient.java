package dev.varve.bench.engine;

import static dev.varve.bench.engine.RocksDbEngine.failure;

import dev.varve.bench.engine.Client.Direction;
import dev.varve.options.Durability;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.RocksObject;
import org.rocksdb.Status;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Calls RocksDB the fastest way that its Java binding offers, with reused arrays and options.
 * Unless told otherwise it gets a batch key by key, since the binding's batched get allocates each
 * value and is slower.
 */
final class RocksDbClient implements LsmClient {
  /** A prefix this short names a whole index, and its scan gains from reading far ahead. */
  private static final int MAX_LONG_SCAN_PREFIX_BYTES = Integer.BYTES;

  private final RocksDB db;
  private final int filterPrefixBytes;
  private final boolean batchesGets;
  private final ReadOptions readOptions = new ReadOptions();
  private final ReadOptions prefixOptions = new ReadOptions();
  private final ReadOptions longScanOptions = new ReadOptions();
  private final WriteBatch batch = new WriteBatch();
  private final WriteOptions writeOptions = new WriteOptions();
  private final ReusedIterator ranges = new ReusedIterator(readOptions);
  private final ReusedIterator prefixes = new ReusedIterator(prefixOptions);
  private final List<RocksIterator> walks = new ArrayList<>();
  private @Nullable Transaction transaction;

  RocksDbClient(RocksDB db, EngineSettings settings, Durability durability) {
    this.db = db;
    filterPrefixBytes = settings.filterPrefixBytes();
    batchesGets = settings.has(Tweak.BATCHED_GETS);
    writeOptions
        .setSync(durability == Durability.POWER_LOSS)
        .setDisableWAL(!settings.knobs().hasLog());
    for (ReadOptions options : List.of(readOptions, prefixOptions, longScanOptions)) {
      options.setVerifyChecksums(!settings.has(Tweak.NO_CHECKSUMS));
    }
    boolean filtersPrefixes = filterPrefixBytes > 0;
    readOptions.setTotalOrderSeek(filtersPrefixes);
    prefixOptions.setPrefixSameAsStart(filtersPrefixes);
    longScanOptions.setTotalOrderSeek(filtersPrefixes);
    if (!settings.has(Tweak.STOCK_READS)) {
      longScanOptions.setReadaheadSize(RocksDbTuning.READAHEAD_BYTES);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    try {
      db.put(writeOptions, key, value);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void putAll(byte[][] keys, byte[][] values) {
    try {
      batch.clear();
      for (int i = 0; i < keys.length; i++) {
        batch.put(keys[i], values[i]);
      }
      db.write(writeOptions, batch);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void deleteAll(byte[][] keys) {
    try {
      batch.clear();
      for (byte[] key : keys) {
        batch.delete(key);
      }
      db.write(writeOptions, batch);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void merge(byte[] key, byte[] operand) {
    try {
      db.merge(writeOptions, key, operand);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public int get(byte[] key, byte[] into) {
    try {
      return db.get(readOptions, key, into);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void getAll(byte[][] keys, byte[][] into, int[] lengths) {
    if (!batchesGets) {
      LsmClient.super.getAll(keys, into, lengths);
      return;
    }
    try {
      List<byte[]> values = db.multiGetAsList(readOptions, Arrays.asList(keys));
      for (int i = 0; i < keys.length; i++) {
        byte[] value = values.get(i);
        lengths[i] = value == null ? -1 : value.length;
        if (value != null) {
          System.arraycopy(value, 0, into[i], 0, Math.min(value.length, into[i].length));
        }
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void transact(byte[][] keys, byte[][] values, int[] lengths, Runnable change) {
    while (true) {
      Transaction open = begin();
      transaction = open;
      try {
        for (int i = 0; i < keys.length; i++) {
          lengths[i] =
              open.getForUpdate(readOptions, keys[i], values[i], /* exclusive= */ true)
                  .requiredSize;
        }
        change.run();
        for (int i = 0; i < keys.length; i++) {
          open.put(keys[i], values[i]);
        }
        open.commit();
        return;
      } catch (RocksDBException e) {
        Status.Code code = e.getStatus() == null ? Status.Code.Undefined : e.getStatus().getCode();
        if (code != Status.Code.Busy
            && code != Status.Code.TryAgain
            && code != Status.Code.TimedOut) {
          throw failure(e);
        }
      }
    }
  }

  private Transaction begin() {
    if (db instanceof TransactionDB locking) {
      return transaction == null
          ? locking.beginTransaction(writeOptions)
          : locking.beginTransaction(writeOptions, transaction);
    }
    OptimisticTransactionDB optimistic = (OptimisticTransactionDB) db;
    return transaction == null
        ? optimistic.beginTransaction(writeOptions)
        : optimistic.beginTransaction(writeOptions, transaction);
  }

  @Override
  public long scan(byte[] start, Direction direction, long limit, RowSink sink) {
    try {
      RocksIterator cursor = ranges.current();
      boolean forward = direction == Direction.FORWARD;
      if (forward) {
        cursor.seek(start);
      } else {
        cursor.seekForPrev(start);
      }
      long rows = 0;
      while (cursor.isValid()) {
        sink.accept(cursor.key(sink.keyBuffer()), cursor.value(sink.valueBuffer()));
        if (++rows == limit) {
          return rows;
        } else if (forward) {
          cursor.next();
        } else {
          cursor.prev();
        }
      }
      cursor.status();
      return rows;
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public long scanPrefix(byte[] prefix, RowSink sink) {
    try {
      if (prefix.length > MAX_LONG_SCAN_PREFIX_BYTES) {
        boolean filtered = prefix.length == filterPrefixBytes;
        return scanPrefix((filtered ? prefixes : ranges).current(), prefix, sink);
      }
      try (RocksIterator cursor = db.newIterator(longScanOptions)) {
        return scanPrefix(cursor, prefix, sink);
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  private static long scanPrefix(RocksIterator cursor, byte[] prefix, RowSink sink)
      throws RocksDBException {
    long rows = 0;
    for (cursor.seek(prefix); cursor.isValid(); cursor.next(), rows++) {
      byte[] key = sink.keyBuffer();
      int keyLength = cursor.key(key);
      if (keyLength < prefix.length
          || !Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)) {
        return rows;
      }
      sink.accept(keyLength, cursor.value(sink.valueBuffer()));
    }
    cursor.status();
    return rows;
  }

  @Override
  public Walk walk(Direction direction) {
    RocksIterator cursor = db.newIterator(readOptions);
    walks.add(cursor);
    Runnable step = direction == Direction.FORWARD ? cursor::next : cursor::prev;
    if (direction == Direction.FORWARD) {
      cursor.seekToFirst();
    } else {
      cursor.seekToLast();
    }
    return sink -> {
      if (cursor.isValid()) {
        sink.accept(cursor.key(sink.keyBuffer()), cursor.value(sink.valueBuffer()));
        step.run();
        return true;
      }
      try {
        cursor.status();
        return false;
      } catch (RocksDBException e) {
        throw failure(e);
      }
    };
  }

  @Override
  public void close() {
    walks.forEach(RocksIterator::close);
    Stream.of(transaction, ranges.iterator, prefixes.iterator)
        .filter(Objects::nonNull)
        .forEach(RocksObject::close);
    Stream.of(readOptions, prefixOptions, longScanOptions, batch, writeOptions)
        .forEach(RocksObject::close);
  }

  /** A refreshed iterator sees what a new one would, and costs less. */
  private final class ReusedIterator {
    private final ReadOptions options;
    private @Nullable RocksIterator iterator;

    ReusedIterator(ReadOptions options) {
      this.options = options;
    }

    RocksIterator current() throws RocksDBException {
      if (iterator == null) {
        iterator = db.newIterator(options);
      } else {
        iterator.refresh();
      }
      return iterator;
    }
  }
}

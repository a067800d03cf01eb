package dev.varve.bench.engine;

import static dev.varve.bench.engine.RocksDbEngine.failure;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** Calls RocksDB the fastest way that its Java binding offers, with reused arrays and options. */
final class RocksDbClient implements Client {
  private final RocksDB db;
  private final ReadOptions readOptions = new ReadOptions();
  private final WriteOptions writeOptions = new WriteOptions();
  private @Nullable RocksIterator iterator;

  RocksDbClient(RocksDB db, boolean syncWrites) {
    this.db = db;
    writeOptions.setSync(syncWrites);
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
  public int get(byte[] key, byte[] into) {
    try {
      return db.get(readOptions, key, into);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void getAll(byte[][] keys, byte[][] into, int[] lengths) {
    try {
      List<byte[]> values = db.multiGetAsList(readOptions, Arrays.asList(keys));
      for (int i = 0; i < keys.length; i++) {
        byte[] value = values.get(i);
        if (value == null) {
          lengths[i] = -1;
        } else {
          into[i] = value;
          lengths[i] = value.length;
        }
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public long scan(byte[] start, Direction direction, long limit, RowSink sink) {
    try {
      RocksIterator cursor = currentIterator();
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

  /** A refreshed iterator sees what a new one would, and costs less. */
  private RocksIterator currentIterator() throws RocksDBException {
    if (iterator == null) {
      iterator = db.newIterator(readOptions);
    } else {
      iterator.refresh();
    }
    return iterator;
  }

  @Override
  public void close() {
    if (iterator != null) {
      iterator.close();
    }
    readOptions.close();
    writeOptions.close();
  }
}

package dev.varve.bench.engine;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.bench.engine.Client.Direction;
import dev.varve.options.Durability;
import java.util.ArrayList;
import java.util.List;

/** Calls Varve through its public API, into the caller's buffers. */
final class VarveClient implements LsmClient {
  private final Store store;
  private final Keyspace keyspace;
  private final Durability durability;
  private final boolean isStoresDurability;
  private final Batch batch = new Batch();
  private final List<Cursor> walks = new ArrayList<>();

  VarveClient(Store store, Keyspace keyspace, Durability durability, boolean isStoresDurability) {
    this.store = store;
    this.keyspace = keyspace;
    this.durability = durability;
    this.isStoresDurability = isStoresDurability;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    if (isStoresDurability) {
      keyspace.put(key, value);
    } else {
      store.write(batch.clear().put(keyspace, key, value), durability);
    }
  }

  @Override
  public void putAll(byte[][] keys, byte[][] values) {
    batch.clear();
    for (int i = 0; i < keys.length; i++) {
      batch.put(keyspace, keys[i], values[i]);
    }
    store.write(batch, durability);
  }

  @Override
  public void deleteAll(byte[][] keys) {
    batch.clear();
    for (byte[] key : keys) {
      batch.delete(keyspace, key);
    }
    store.write(batch, durability);
  }

  @Override
  public void merge(byte[] key, byte[] operand) {
    store.write(batch.clear().merge(keyspace, key, operand), durability);
  }

  @Override
  public int get(byte[] key, byte[] into) {
    return keyspace.get(key, into);
  }

  @Override
  public void getAll(byte[][] keys, byte[][] into, int[] lengths) {
    keyspace.getAll(keys, into, lengths);
  }

  @Override
  public void transact(byte[][] keys, byte[][] values, int[] lengths, Runnable change) {
    store.transact(transaction -> {
      View rows = transaction.view(keyspace);
      for (int i = 0; i < keys.length; i++) {
        lengths[i] = rows.get(keys[i], values[i]);
      }
      change.run();
      for (int i = 0; i < keys.length; i++) {
        transaction.put(keyspace, keys[i], values[i]);
      }
      return transaction;
    });
  }

  @Override
  public long scan(byte[] start, Direction direction, long limit, RowSink sink) {
    boolean forward = direction == Direction.FORWARD;
    try (Cursor cursor = keyspace.cursor(Range.all())) {
      long rows = 0;
      boolean onRow = forward ? cursor.seek(start) : cursor.seekFloor(start);
      while (onRow) {
        copyRow(cursor, sink);
        onRow = ++rows < limit && (forward ? cursor.next() : cursor.previous());
      }
      return rows;
    }
  }

  @Override
  public long scanPrefix(byte[] prefix, RowSink sink) {
    try (Cursor cursor = keyspace.cursor(Range.prefix(prefix))) {
      long rows = 0;
      for (; cursor.next(); rows++) {
        copyRow(cursor, sink);
      }
      return rows;
    }
  }

  @Override
  public Walk walk(Direction direction) {
    Cursor cursor = keyspace.cursor(Range.all());
    walks.add(cursor);
    return sink -> {
      boolean onRow = direction == Direction.FORWARD ? cursor.next() : cursor.previous();
      if (onRow) {
        copyRow(cursor, sink);
      }
      return onRow;
    };
  }

  private static void copyRow(Cursor cursor, RowSink sink) {
    sink.accept(cursor.key(sink.keyBuffer()), cursor.value(sink.valueBuffer()));
  }

  @Override
  public void close() {
    walks.forEach(Cursor::close);
  }
}

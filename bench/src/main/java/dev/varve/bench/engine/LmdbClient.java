package dev.varve.bench.engine;

import dev.varve.bench.BenchException;
import dev.varve.options.Durability;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.GetOp;
import org.lmdbjava.Txn;

/**
 * Calls LMDB with reused buffers, transaction and cursor. Each read renews the transaction, and so
 * sees the store as it is then, and copies its rows out, as reads of the other engines do.
 */
final class LmdbClient implements Client {
  private final LmdbFile file;
  private final boolean syncs;
  private final ByteBuffer keyBuffer;
  private @Nullable Txn<ByteBuffer> reader;
  private @Nullable Cursor<ByteBuffer> cursor;
  private boolean holdsMapping;

  LmdbClient(LmdbFile file, Durability durability) {
    this.file = file;
    syncs = durability == Durability.POWER_LOSS;
    keyBuffer = ByteBuffer.allocateDirect(file.env.getMaxKeySize());
  }

  @Override
  public void put(byte[] key, byte[] value) {
    write(transaction -> put(transaction, key, value));
  }

  @Override
  public void putAll(byte[][] keys, byte[][] values) {
    write(transaction -> {
      for (int i = 0; i < keys.length; i++) {
        put(transaction, keys[i], values[i]);
      }
    });
  }

  @Override
  public int get(byte[] key, byte[] into) {
    Txn<ByteBuffer> transaction = beginRead();
    try {
      return get(transaction, key, into);
    } finally {
      transaction.reset();
    }
  }

  @Override
  public void getAll(byte[][] keys, byte[][] into, int[] lengths) {
    Txn<ByteBuffer> transaction = beginRead();
    try {
      for (int i = 0; i < keys.length; i++) {
        lengths[i] = get(transaction, keys[i], into[i]);
      }
    } finally {
      transaction.reset();
    }
  }

  @Override
  public long scan(byte[] start, Direction direction, long limit, RowSink sink) {
    Txn<ByteBuffer> transaction = beginRead();
    try {
      Cursor<ByteBuffer> at = cursorIn(transaction);
      boolean forward = direction == Direction.FORWARD;
      boolean onRow = forward ? seek(at, start) : seekFloor(at, start);
      long rows = 0;
      while (onRow) {
        copyRow(at, sink);
        onRow = ++rows < limit && (forward ? at.next() : at.prev());
      }
      return rows;
    } finally {
      transaction.reset();
    }
  }

  @Override
  public long scanPrefix(byte[] prefix, RowSink sink) {
    Txn<ByteBuffer> transaction = beginRead();
    try {
      Cursor<ByteBuffer> at = cursorIn(transaction);
      long rows = 0;
      for (boolean onRow = seek(at, prefix); onRow && hasPrefix(at, prefix); onRow = at.next()) {
        copyRow(at, sink);
        rows++;
      }
      return rows;
    } finally {
      transaction.reset();
    }
  }

  @Override
  public void close() {
    if (cursor != null) {
      cursor.close();
    }
    if (reader != null) {
      reader.close();
    }
    releaseMapping();
  }

  private void releaseMapping() {
    if (holdsMapping) {
      file.releaseMapping();
      holdsMapping = false;
    }
  }

  private void write(Consumer<Txn<ByteBuffer>> puts) {
    releaseMapping();
    file.write(puts);
    if (syncs) {
      file.sync();
    }
  }

  /** Copies the value straight into the page. */
  private void put(Txn<ByteBuffer> transaction, byte[] key, byte[] value) {
    file.rows.reserve(transaction, direct(key), value.length).put(0, value);
  }

  private int get(Txn<ByteBuffer> transaction, byte[] key, byte[] into) {
    ByteBuffer value = file.rows.get(transaction, direct(key));
    return value == null ? -1 : copy(value, into);
  }

  private Txn<ByteBuffer> beginRead() {
    if (!holdsMapping || file.isGrowing) {
      releaseMapping();
      file.holdMapping();
      holdsMapping = true;
    }
    if (reader == null) {
      reader = file.env.txnRead();
    } else {
      reader.renew();
    }
    return reader;
  }

  private Cursor<ByteBuffer> cursorIn(Txn<ByteBuffer> transaction) {
    if (cursor == null) {
      cursor = file.rows.openCursor(transaction);
    } else {
      cursor.renew(transaction);
    }
    return cursor;
  }

  private boolean seek(Cursor<ByteBuffer> at, byte[] key) {
    return at.get(direct(key), GetOp.MDB_SET_RANGE);
  }

  private boolean seekFloor(Cursor<ByteBuffer> at, byte[] key) {
    return seek(at, key) ? at.key().equals(keyBuffer) || at.prev() : at.last();
  }

  private ByteBuffer direct(byte[] key) {
    if (key.length > keyBuffer.capacity()) {
      throw new BenchException(
          "LMDB takes keys of up to %d bytes; leave it out with --engines varve,rocksdb"
              .formatted(keyBuffer.capacity()));
    }
    return keyBuffer.clear().put(key).flip();
  }

  private static boolean hasPrefix(Cursor<ByteBuffer> at, byte[] prefix) {
    int difference = at.key().mismatch(ByteBuffer.wrap(prefix));
    return difference < 0 || difference == prefix.length;
  }

  private static void copyRow(Cursor<ByteBuffer> at, RowSink sink) {
    sink.accept(copy(at.key(), sink.keyBuffer()), copy(at.val(), sink.valueBuffer()));
  }

  /** Returns the whole length, even if only a part fits. */
  private static int copy(ByteBuffer from, byte[] into) {
    from.get(0, into, 0, Math.min(from.remaining(), into.length));
    return from.remaining();
  }
}

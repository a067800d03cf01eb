package dev.varve.bench.engine;

import dev.varve.bench.BenchException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.lmdbjava.Dbi;
import org.lmdbjava.Env;
import org.lmdbjava.Txn;

/**
 * LMDB's one file, which it writes through a mapping. The file is as long as that mapping, so both
 * grow in steps, and the size on disk means something.
 */
final class LmdbFile {
  static final long GROWTH_BYTES = 16L << 20;

  final Env<ByteBuffer> env;
  final Dbi<ByteBuffer> rows;

  private int readers;

  LmdbFile(Env<ByteBuffer> env, Dbi<ByteBuffer> rows) {
    this.env = env;
    this.rows = rows;
  }

  /** Commits a transaction. LMDB would make writers take turns even without this lock. */
  synchronized void write(Consumer<Txn<ByteBuffer>> puts) {
    while (true) {
      try (Txn<ByteBuffer> transaction = env.txnWrite()) {
        puts.accept(transaction);
        transaction.commit();
        return;
      } catch (Env.MapFullException full) {
        grow();
      }
    }
  }

  synchronized void sync() {
    env.sync(/* force= */ true);
  }

  /** Returns a transaction to renew for each read, and to give back to {@link #closeReader}. */
  synchronized Txn<ByteBuffer> openReader() {
    Txn<ByteBuffer> reader = env.txnRead();
    reader.reset();
    readers++;
    return reader;
  }

  synchronized void closeReader(Txn<ByteBuffer> reader) {
    reader.close();
    readers--;
  }

  private void grow() {
    if (readers > 0) {
      throw new BenchException("LMDB cannot move its mapping while a client reads it");
    }
    long bytes = env.info().mapSize;
    env.setMapSize(bytes + GROWTH_BYTES * Math.max(1, bytes / GROWTH_BYTES / 16));
  }
}

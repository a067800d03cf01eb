package dev.varve.bench.engine;

import java.nio.ByteBuffer;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import org.lmdbjava.Dbi;
import org.lmdbjava.Env;
import org.lmdbjava.Txn;

/**
 * LMDB's one file, which it writes through a mapping. The file is as long as the mapping, so the
 * mapping grows in steps. One huge mapping would make the size on disk meaningless.
 */
final class LmdbFile {
  static final long GROWTH_BYTES = 16L << 20;

  final Env<ByteBuffer> env;
  final Dbi<ByteBuffer> rows;

  /** Asks readers to let go of the mapping. They hold it between reads, so a read takes no lock. */
  volatile boolean isGrowing;

  private final StampedLock mapping = new StampedLock();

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

  synchronized void holdMapping() {
    mapping.asReadLock().lock();
  }

  void releaseMapping() {
    mapping.asReadLock().unlock();
  }

  private void grow() {
    isGrowing = true;
    long stamp = mapping.writeLock();
    try {
      long bytes = env.info().mapSize;
      env.setMapSize(bytes + GROWTH_BYTES * Math.max(1, bytes / GROWTH_BYTES / 16));
    } finally {
      isGrowing = false;
      mapping.unlockWrite(stamp);
    }
  }
}

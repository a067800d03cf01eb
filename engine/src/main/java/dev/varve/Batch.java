package dev.varve;

import dev.varve.internal.batch.WriteBatch;
import org.jspecify.annotations.Nullable;

/**
 * Writes to any keyspaces of one store, which {@link Store#write(Batch)} applies atomically and in
 * order. It copies its arguments, can be reused, and serves one thread at a time.
 *
 * <p>A write throws {@code IllegalArgumentException}, and leaves the batch as it was, for a
 * keyspace of another store, a key above 64 KiB, a value above 256 MiB or a batch above 1 GiB.
 */
public final class Batch {
  // Guarded by this: if two threads broke the rule, garbage with a sound checksum would be logged.
  private final WriteBatch writes = new WriteBatch();
  private @Nullable Store store;

  /** An empty batch. */
  public Batch() {}

  /** Sets a key's value. */
  public synchronized Batch put(Keyspace keyspace, byte[] key, byte[] value) {
    writes.put(idOf(keyspace), key, value);
    return this;
  }

  /** Removes a key, if it is present. */
  public synchronized Batch delete(Keyspace keyspace, byte[] key) {
    writes.delete(idOf(keyspace), key);
    return this;
  }

  /** Forgets all writes, and keeps the memory for the next. */
  public synchronized Batch clear() {
    writes.clear();
    store = null;
    return this;
  }

  /** The bytes of the keys and values, and a few more for each write. */
  public long sizeBytes() {
    return (long) writes.length() - Long.BYTES;
  }

  WriteBatch writesFor(Store target) {
    if (writes.count() > 0 && !target.equals(store)) {
      throw new IllegalArgumentException("The batch has writes for another store");
    }
    return writes;
  }

  private int idOf(Keyspace keyspace) {
    if (store == null || writes.count() == 0) {
      store = keyspace.store;
    }
    return keyspace.idIn(store);
  }
}

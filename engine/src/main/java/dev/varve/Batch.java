package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.batch.WriteBatch;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Kind;
import dev.varve.options.Durability;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes to any keyspaces of one store, which {@link Store#write(Batch)} applies atomically and in
 * order. They mean what those of {@link Keyspace} do. A batch copies its arguments, can be reused,
 * and needs no closing. Not thread-safe: it serves one thread at a time.
 *
 * <p>A write that throws leaves the batch as it was. Each throws {@code NullPointerException} for a
 * null argument, {@code IllegalArgumentException} for a keyspace of a second store or if the batch
 * would pass 1 GiB, and {@code IllegalStateException} if the keyspace has been dropped or its store
 * closed. The other members throw nothing.
 */
public final class Batch {
  // Guarded by this: if two threads broke the rule, garbage with a sound checksum would be logged.
  private final WriteBatch writes = new WriteBatch();
  private final List<Keyspace> keyspaces = new ArrayList<>();

  /** An empty batch. */
  public Batch() {}

  /**
   * Sets a key's value.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the value above 256 MiB
   */
  public Batch put(Keyspace keyspace, byte[] key, byte[] value) {
    return add(Kind.PUT, keyspace, key, value, Expiry.NEVER);
  }

  /**
   * Sets a key's value until an instant.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the value above 256 MiB
   */
  public Batch put(Keyspace keyspace, byte[] key, byte[] value, Instant expiresAt) {
    return add(Kind.PUT, keyspace, key, value, Expiry.of(expiresAt));
  }

  /**
   * Adds an operand for the keyspace's merger.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the operand above 256 MiB
   * @throws IllegalStateException if the keyspace has no merger
   */
  public Batch merge(Keyspace keyspace, byte[] key, byte[] operand) {
    return add(Kind.MERGE, keyspace, key, operand, Expiry.NEVER);
  }

  /**
   * Adds an operand that counts until an instant.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the operand above 256 MiB
   * @throws IllegalStateException if the keyspace has no merger
   */
  public Batch merge(Keyspace keyspace, byte[] key, byte[] operand, Instant expiresAt) {
    return add(Kind.MERGE, keyspace, key, operand, Expiry.of(expiresAt));
  }

  /**
   * Removes a key, if it is present.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public Batch delete(Keyspace keyspace, byte[] key) {
    return add(Kind.DELETE, keyspace, key, Keyspace.NO_VALUE, Expiry.NEVER);
  }

  /** Removes all keys in a range. */
  public synchronized Batch deleteRange(Keyspace keyspace, Range range) {
    writes.deleteRange(idFor(Kind.DELETE_RANGE, keyspace), Bounds.of(range));
    return touched(keyspace);
  }

  /** Forgets all writes, and keeps the memory for the next. */
  public synchronized Batch clear() {
    writes.clear();
    keyspaces.clear();
    return this;
  }

  /** The bytes of the keys and values, and a few more for each write. */
  public long sizeBytes() {
    return (long) writes.length() - Long.BYTES;
  }

  synchronized Batch add(int kind, Keyspace keyspace, byte[] key, byte[] value, long expiresAt) {
    requireNonNull(key, "key");
    requireNonNull(value, "value");
    writes.add(kind, idFor(kind, keyspace), key, value, expiresAt);
    return touched(keyspace);
  }

  /** Applies the writes, all of which must be for live keyspaces of the store. */
  synchronized void writeTo(Store store, Durability durability, Runnable precondition) {
    for (int i = 0; i < keyspaces.size(); i++) {
      keyspaces.get(i).liveIn(store);
    }
    store.engine().writeSide().commits().write(writes, durability, precondition);
  }

  boolean isEmpty() {
    return writes.count() == 0;
  }

  private int idFor(int kind, Keyspace keyspace) {
    requireNonNull(keyspace, "keyspace");
    return keyspace.idFor(kind, (keyspaces.isEmpty() ? keyspace : keyspaces.getFirst()).store);
  }

  private Batch touched(Keyspace keyspace) {
    if (keyspaces.lastIndexOf(keyspace) < 0) {
      keyspaces.add(keyspace);
    }
    return this;
  }
}

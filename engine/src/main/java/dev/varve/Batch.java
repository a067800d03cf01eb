package dev.varve;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.state.Precondition;
import dev.varve.options.Durability;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes to any keyspaces of one store, which {@link Store#write(Batch)} applies atomically and in
 * order. They mean what those of {@link Keyspace} do, with segments too. A batch copies its
 * arguments, can be reused, and needs no closing. Not thread-safe: it serves one thread at a time.
 *
 * <p>A write that throws leaves the batch as it was. Each throws {@code NullPointerException} for a
 * null argument, {@code IllegalArgumentException} for a keyspace of a second store, for what its
 * merger refuses, or if the batch would pass 1 GiB, and {@code IllegalStateException} if the
 * keyspace has been dropped or its store closed. The other members throw nothing.
 */
public final class Batch {
  // If two threads broke the rule, garbage with a sound checksum would be logged.
  @GuardedBy("this")
  private final WriteBatch writes = new WriteBatch();

  @GuardedBy("this")
  private final List<Keyspace> keyspaces = new ArrayList<>();

  /** An empty batch. */
  public Batch() {}

  /**
   * Sets a key's value.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the value above 256 MiB
   */
  public Batch put(Keyspace keyspace, byte[] key, byte[] value) {
    return add(Kind.PUT, keyspace, ByteForm.ARRAY, key, value, Expiry.NEVER);
  }

  /**
   * Sets a key's value until an instant.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the value above 256 MiB
   */
  public Batch put(Keyspace keyspace, byte[] key, byte[] value, Instant expiresAt) {
    return add(Kind.PUT, keyspace, ByteForm.ARRAY, key, value, Expiry.of(expiresAt));
  }

  /** As {@link #put(Keyspace, byte[], byte[])}, for memory on or off the heap. */
  public Batch put(Keyspace keyspace, MemorySegment key, MemorySegment value) {
    return add(Kind.PUT, keyspace, ByteForm.SEGMENT, key, value, Expiry.NEVER);
  }

  /** As {@link #put(Keyspace, byte[], byte[], Instant)}, for memory on or off the heap. */
  public Batch put(Keyspace keyspace, MemorySegment key, MemorySegment value, Instant expiresAt) {
    return add(Kind.PUT, keyspace, ByteForm.SEGMENT, key, value, Expiry.of(expiresAt));
  }

  /**
   * Adds an operand for the keyspace's merger.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the operand above 256 MiB
   * @throws IllegalStateException if the keyspace has no merger
   */
  public Batch merge(Keyspace keyspace, byte[] key, byte[] operand) {
    return add(Kind.MERGE, keyspace, ByteForm.ARRAY, key, operand, Expiry.NEVER);
  }

  /**
   * Adds an operand that counts until an instant.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB or the operand above 256 MiB
   * @throws IllegalStateException if the keyspace has no merger
   */
  public Batch merge(Keyspace keyspace, byte[] key, byte[] operand, Instant expiresAt) {
    return add(Kind.MERGE, keyspace, ByteForm.ARRAY, key, operand, Expiry.of(expiresAt));
  }

  /** As {@link #merge(Keyspace, byte[], byte[])}, for memory on or off the heap. */
  public Batch merge(Keyspace keyspace, MemorySegment key, MemorySegment operand) {
    return add(Kind.MERGE, keyspace, ByteForm.SEGMENT, key, operand, Expiry.NEVER);
  }

  /** As {@link #merge(Keyspace, byte[], byte[], Instant)}, for memory on or off the heap. */
  public Batch merge(
      Keyspace keyspace, MemorySegment key, MemorySegment operand, Instant expiresAt) {
    return add(Kind.MERGE, keyspace, ByteForm.SEGMENT, key, operand, Expiry.of(expiresAt));
  }

  /**
   * Removes a key, if it is present.
   *
   * @throws IllegalArgumentException if the key is above 64 KiB
   */
  public Batch delete(Keyspace keyspace, byte[] key) {
    return add(Kind.DELETE, keyspace, ByteForm.ARRAY, key, Keyspace.NO_VALUE, Expiry.NEVER);
  }

  /** As {@link #delete(Keyspace, byte[])}, for memory on or off the heap. */
  public Batch delete(Keyspace keyspace, MemorySegment key) {
    return add(Kind.DELETE, keyspace, ByteForm.SEGMENT, key, MemorySegment.NULL, Expiry.NEVER);
  }

  /** Removes all keys in a range. */
  public Batch deleteRange(Keyspace keyspace, Range range) {
    return deleteRange(keyspace, Bounds.of(range));
  }

  /** Forgets all writes, and keeps the memory for the next. */
  public synchronized Batch clear() {
    writes.clear();
    keyspaces.clear();
    return this;
  }

  /** The bytes of the keys and values, and a few more for each write. */
  public synchronized long sizeBytes() {
    return (long) writes.length() - Long.BYTES;
  }

  synchronized <T> Batch add(
      int kind, Keyspace keyspace, ByteForm<T> form, T key, T value, long expiresAt) {
    requireNonNull(key, "key");
    requireNonNull(value, "value");
    keyspace.check(kind, form, key, value, storeWith(keyspace));
    writes.add(kind, keyspace.id(), form, key, value, expiresAt);
    return touched(keyspace);
  }

  /**
   * Applies the writes, all of which must be for live keyspaces of the store. Returns false if the
   * precondition has refused them.
   */
  synchronized boolean writeTo(Store store, Durability durability, Precondition precondition) {
    checkKeyspaces(store);
    return store.engine().writeSide().commits().write(writes, durability, precondition);
  }

  /** Adds the writes to a transaction of the store, one by one. */
  synchronized void addTo(Store store, Transaction transaction) {
    checkKeyspaces(store);
    Map<Integer, Keyspace> byId = new HashMap<>();
    keyspaces.forEach(keyspace -> byId.put(keyspace.id(), keyspace));
    BatchReader write = writes.reader();
    while (write.next()) {
      Keyspace keyspace = requireNonNull(byId.get(write.keyspace()));
      if (write.kind() == Kind.DELETE_RANGE) {
        transaction.deleteRange(keyspace, write.range());
      } else {
        transaction.add(
            write.kind(), keyspace, write.key().toBytes(), write.copyValue(), write.expiresAt());
      }
    }
  }

  synchronized Batch deleteRange(Keyspace keyspace, KeyRange range) {
    writes.deleteRange(keyspace.liveIn(storeWith(keyspace)).id(), range);
    return touched(keyspace);
  }

  /** Returns what removes the writes that are added from now on. */
  synchronized Runnable savepoint() {
    return writes.savepoint();
  }

  synchronized boolean isEmpty() {
    return writes.count() == 0;
  }

  @GuardedBy("this")
  private void checkKeyspaces(Store store) {
    for (int i = 0; i < keyspaces.size(); i++) {
      keyspaces.get(i).liveIn(store);
    }
  }

  /** The store that the batch is for, once it has a write to this keyspace. */
  @GuardedBy("this")
  private Store storeWith(Keyspace keyspace) {
    requireNonNull(keyspace, "keyspace");
    return (keyspaces.isEmpty() ? keyspace : keyspaces.getFirst()).store;
  }

  @GuardedBy("this")
  private Batch touched(Keyspace keyspace) {
    if (keyspaces.lastIndexOf(keyspace) < 0) {
      keyspaces.add(keyspace);
    }
    return this;
  }
}

package dev.varve.internal.batch;

import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Encoder;

/**
 * Writes in the form that the log stores.
 *
 * <pre>
 * batch: | sequence of the first write: u64 | write | write | ...
 * write: | kind: u8 | keyspace: varint | key: bytes | value: bytes, unless a delete |
 * </pre>
 */
public final class WriteBatch {
  private static final int MAX_OVERHEAD_BYTES = 32;

  private final Encoder encoded = new Encoder().putLong(0);
  private int count;
  private long userBytes;

  public void put(int keyspace, byte[] key, byte[] value) {
    begin(Kind.PUT, keyspace, key, value.length).putBytes(value);
  }

  public void delete(int keyspace, byte[] key) {
    begin(Kind.DELETE, keyspace, key, 0);
  }

  public void clear() {
    encoded.truncate(Long.BYTES);
    count = 0;
    userBytes = 0;
  }

  /** Numbers the writes from {@code sequence} on. */
  public void setFirstSequence(long sequence) {
    encoded.setLong(0, sequence);
  }

  public int count() {
    return count;
  }

  /** The bytes of the keys and values alone. */
  public long userBytes() {
    return userBytes;
  }

  /** The backing array, whose first {@link #length()} bytes are the batch. */
  public byte[] array() {
    return encoded.array();
  }

  public int length() {
    return encoded.length();
  }

  /** Whatever refuses a write does so here, before the batch has changed. */
  private Encoder begin(int kind, int keyspace, byte[] key, int valueLength) {
    Limits.checkKey(key.length);
    Limits.check("A value", valueLength, Limits.MAX_VALUE_BYTES);
    int bytes = key.length + valueLength;
    Limits.check("A batch", (long) encoded.length() - Long.BYTES + bytes, Limits.MAX_BATCH_BYTES);
    encoded.reserve(bytes + MAX_OVERHEAD_BYTES);
    count++;
    userBytes += bytes;
    return encoded.putByte(kind).putVarint(keyspace).putBytes(key);
  }
}

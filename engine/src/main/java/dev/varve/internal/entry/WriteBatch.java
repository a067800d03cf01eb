package dev.varve.internal.entry;

import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.RecordWriter;

/**
 * Writes in the form that the log stores. They have consecutive sequence numbers.
 *
 * <pre>
 * batch: | sequence of the first write: u64 | write | write | ...
 * write: | tag: u8 | keyspace: varint | key: bytes | value: bytes, unless a delete | expiry: i64, if flagged |
 * </pre>
 *
 * <p>The low three bits of the tag are the {@link Kind}, and 8 is added if an expiry follows. A
 * range delete has its start as the key and its limit as the value.
 */
public final class WriteBatch implements RecordWriter.Payload {
  /** The flag in a tag that says an expiry follows. */
  static final int EXPIRES = 1 << 3;

  private static final int MAX_OVERHEAD_BYTES = 40;

  /** A batch of unknown size starts with one cache line, and grows. */
  private static final int FIRST_USER_BYTES = 16;

  private final Encoder encoded;
  private int count;
  private int rangeDeletes;
  private long userBytes;

  public WriteBatch() {
    this(FIRST_USER_BYTES);
  }

  /** Has room for one write with so many bytes of key and value. */
  public WriteBatch(int userBytes) {
    encoded = new Encoder(Long.BYTES + MAX_OVERHEAD_BYTES + userBytes).putLong(0);
  }

  /** Adds a put, an operand, or a delete, whose value is empty. */
  public <T> void add(int kind, int keyspace, ByteForm<T> form, T key, T value, long expiresAt) {
    Limits.checkKey(form.length(key));
    encode(kind, keyspace, form, key, value, expiresAt);
  }

  /** Adds a range delete, unless the range is empty. */
  public void deleteRange(int keyspace, KeyRange range) {
    if (!range.isEmpty()) {
      encode(
          Kind.DELETE_RANGE,
          keyspace,
          ByteForm.ARRAY,
          range.start().toBytes(),
          range.storedLimit(),
          Expiry.NEVER);
      rangeDeletes++;
    }
  }

  public void clear() {
    encoded.truncate(Long.BYTES);
    count = 0;
    rangeDeletes = 0;
    userBytes = 0;
  }

  /** Returns what removes the writes that are added from now on. */
  public Runnable savepoint() {
    int oldLength = encoded.length();
    int oldCount = count;
    int oldRangeDeletes = rangeDeletes;
    long oldUserBytes = userBytes;
    return () -> {
      encoded.truncate(oldLength);
      count = oldCount;
      rangeDeletes = oldRangeDeletes;
      userBytes = oldUserBytes;
    };
  }

  /** Numbers the writes from {@code sequence} on. */
  public void setFirstSequence(long sequence) {
    encoded.setLong(0, sequence);
  }

  public int count() {
    return count;
  }

  /** How many of the writes are range deletes. */
  public int rangeDeletes() {
    return rangeDeletes;
  }

  public WriteBatch copy() {
    WriteBatch copy = new WriteBatch();
    copy.encoded.truncate(0);
    copy.encoded.append(encoded);
    copy.count = count;
    copy.rangeDeletes = rangeDeletes;
    copy.userBytes = userBytes;
    return copy;
  }

  /**
   * Returns a reader of the writes. A reader needs sequence numbers, so this renumbers them from 1.
   */
  public BatchReader reader() {
    setFirstSequence(1);
    BatchReader reader = new BatchReader();
    reader.open(this);
    return reader;
  }

  /** The bytes of the keys and values alone. */
  public long userBytes() {
    return userBytes;
  }

  /** The backing array, whose first {@link #length()} bytes are the batch. */
  @Override
  public byte[] array() {
    return encoded.array();
  }

  @Override
  public int length() {
    return encoded.length();
  }

  /** A write that is refused, or whose segment cannot be read, leaves the batch as it was. */
  private <T> void encode(
      int kind, int keyspace, ByteForm<T> form, T key, T value, long expiresAt) {
    Limits.check("A value", form.length(value), Limits.MAX_VALUE_BYTES);
    int bytes = (int) (form.length(key) + form.length(value));
    int start = encoded.length();
    Limits.check("A batch", (long) start - Long.BYTES + bytes, Limits.MAX_BATCH_BYTES);
    encoded.reserve(bytes + MAX_OVERHEAD_BYTES);
    try {
      encoded.putByte(expiresAt == Expiry.NEVER ? kind : kind | EXPIRES).putVarint(keyspace);
      put(form, key);
      if (kind != Kind.DELETE) {
        put(form, value);
      }
    } catch (RuntimeException e) {
      encoded.truncate(start);
      throw e;
    }
    if (expiresAt != Expiry.NEVER) {
      encoded.putLong(expiresAt);
    }
    count++;
    userBytes += bytes;
  }

  private <T> void put(ByteForm<T> form, T bytes) {
    int offset = encoded.putRoom((int) form.length(bytes));
    form.copy(bytes, encoded.array(), offset);
  }
}

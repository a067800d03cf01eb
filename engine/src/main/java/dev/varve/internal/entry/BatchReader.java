package dev.varve.internal.entry;

import dev.varve.internal.io.Decoder;
import dev.varve.io.Memory;
import java.nio.file.Path;
import java.util.Arrays;

/** Steps through the writes of an encoded {@link WriteBatch}, allocating nothing. */
public final class BatchReader {
  private final Key key = new Key();
  private Decoder decoder;
  private long sequence;
  private int kind;
  private int keyspace;
  private int valueOffset;
  private int valueLength;
  private long expiresAt;

  public BatchReader() {
    decoder = new Decoder(new byte[0], 0, Path.of("a batch"), 0);
  }

  public void open(WriteBatch batch) {
    decoder.reset(batch.array(), batch.length());
    open(decoder);
  }

  public void open(Decoder encoded) {
    decoder = encoded;
    sequence = encoded.getLong() - 1;
  }

  /** Lets go of the batch, which may be large. */
  public void release() {
    decoder.reset(key.array(), 0);
  }

  public boolean next() {
    if (!decoder.hasMore()) {
      return false;
    }
    int tag = decoder.getByte();
    kind = tag & ~WriteBatch.EXPIRES;
    boolean isRange = kind == Kind.DELETE_RANGE;
    if (!isRange && !Kind.isRow(kind)) {
      throw decoder.newerFormat("a write of kind " + kind);
    }
    if (++sequence <= 0 || sequence > Limits.MAX_SEQUENCE) {
      throw decoder.damaged("a sequence number is out of range");
    }
    keyspace = decoder.getInt(Integer.MAX_VALUE);
    int keyLength = decoder.getInt(isRange ? KeyRange.MAX_BOUND_BYTES : Limits.MAX_KEY_BYTES);
    key.set(decoder.array(), decoder.skip(keyLength), keyLength);
    valueLength =
        kind == Kind.DELETE
            ? 0
            : decoder.getInt(isRange ? KeyRange.MAX_BOUND_BYTES : Limits.MAX_VALUE_BYTES);
    valueOffset = decoder.skip(valueLength);
    expiresAt = tag == kind ? Expiry.NEVER : decoder.getLong();
    return true;
  }

  public long sequence() {
    return sequence;
  }

  public int kind() {
    return kind;
  }

  public int keyspace() {
    return keyspace;
  }

  public Key key() {
    return key;
  }

  public int valueLength() {
    return valueLength;
  }

  /** Copies a part of the value off the heap. */
  public void copyValue(int offset, long address, int length) {
    Memory.copy(decoder.array(), valueOffset + offset, address, length);
  }

  public byte[] copyValue() {
    return Arrays.copyOfRange(decoder.array(), valueOffset, valueOffset + valueLength);
  }

  public long expiresAt() {
    return expiresAt;
  }

  /** The range of a range delete. */
  public KeyRange range() {
    KeyRange range = KeyRange.stored(key.toBytes(), copyValue());
    if (range.isEmpty()) {
      throw decoder.damaged("a deleted range is empty");
    }
    return range;
  }
}

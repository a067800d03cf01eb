package dev.varve.bench.workload;

import dev.varve.bench.BenchException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The rows of a run, numbered from zero in key order.
 *
 * <p>Keys and values are db_bench's: a big-endian number padded with {@code '0'}, and a slice of a
 * pool that compresses to half. Each value also starts and ends with a stamp of its row, so that a
 * read can be checked without touching memory other than its own buffer.
 */
public final class Dataset {
  public static final int MIN_KEY_BYTES = Long.BYTES;
  public static final int MIN_VALUE_BYTES = 2 * Integer.BYTES;

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final int PIECE_BYTES = 100;
  private static final int POOL_BYTES = 10_486 * PIECE_BYTES; // About 1 MiB.

  private final long rows;
  private final int keyBytes;
  private final int valueBytes;
  private final byte[] pool;

  public Dataset(long rows, int keyBytes, int valueBytes, long seed) {
    this.rows = rows;
    this.keyBytes = keyBytes;
    this.valueBytes = valueBytes;
    this.pool = halfCompressible(POOL_BYTES + valueBytes, new SplittableRandom(seed));
  }

  public long rows() {
    return rows;
  }

  public int rowBytes() {
    return keyBytes + valueBytes;
  }

  /** Returns a buffer for {@link #writeKey}. */
  public byte[] newKey() {
    byte[] key = new byte[keyBytes];
    Arrays.fill(key, (byte) '0');
    return key;
  }

  public byte[] newValue() {
    return new byte[valueBytes];
  }

  public void writeKey(long row, byte[] key) {
    LONG.set(key, 0, row);
  }

  /** Writes a value for the row. Successive versions take successive slices of the pool. */
  public void writeValue(long row, long version, byte[] value) {
    System.arraycopy(pool, Math.floorMod(version * valueBytes, POOL_BYTES), value, 0, valueBytes);
    INT.set(value, 0, stamp(row));
    INT.set(value, valueBytes - Integer.BYTES, stamp(row));
  }

  /** Fails the run unless a read returned a whole value of this row. */
  public void checkValue(long row, byte[] value, int length) {
    if (length != valueBytes
        || (int) INT.get(value, 0) != stamp(row)
        || (int) INT.get(value, valueBytes - Integer.BYTES) != stamp(row)) {
      throw new BenchException("row " + row + (length < 0 ? " is missing" : " has a wrong value"));
    }
  }

  /** Multiplying by an odd number gives any 2^32 neighbouring rows different stamps. */
  private static int stamp(long row) {
    return (int) (row + 1) * 0x9E3779B9;
  }

  /** Every piece is some random bytes, twice. */
  private static byte[] halfCompressible(int length, SplittableRandom random) {
    byte[] bytes = new byte[Math.ceilDiv(length, PIECE_BYTES) * PIECE_BYTES];
    random.nextBytes(bytes);
    for (int piece = 0; piece < bytes.length; piece += PIECE_BYTES) {
      System.arraycopy(bytes, piece, bytes, piece + PIECE_BYTES / 2, PIECE_BYTES / 2);
    }
    return bytes;
  }
}

package dev.varve.bench.jmh.block;

import dev.varve.bench.jmh.KeyShape;
import dev.varve.internal.entry.Kind;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;

/** Sorted rows, each a function of its number. The length of a value is a multiple of 16. */
record Rows(KeyShape keys, int valueBytes, int count) {
  private static final int NOMINAL_KEY_BYTES = 16;
  private static final int ROWS_PER_DELETE = 64;

  Rows {
    if (valueBytes <= 0 || valueBytes % 16 != 0 || count <= 0) {
      throw new IllegalArgumentException("Needs some rows, and values of a multiple of 16 bytes");
    }
  }

  /** As many rows as would fill {@code mebibytes} if each key took 16 bytes. */
  static Rows filling(int mebibytes, KeyShape keys, int valueBytes) {
    return new Rows(
        keys,
        valueBytes,
        Math.toIntExact(((long) mebibytes << 20) / (valueBytes + NOMINAL_KEY_BYTES)));
  }

  /** Spreads neighbouring numbers over all 64 bits. */
  private static long scramble(long number) {
    long bits = (number + 1) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 32)) * 0xD6E8FEB86659FD93L;
    return bits ^ (bits >>> 32);
  }

  void putKey(int row, ByteBuffer to) {
    keys.put(to, row, count);
  }

  /** As after 2^32 writes in random order. */
  long sequence(int row) {
    return scramble(~row) >>> 32;
  }

  /** Mixed, so that the columnar block cannot leave the column out. A delete keeps its value. */
  int kind(int row) {
    return sequence(row) % ROWS_PER_DELETE == 0 ? Kind.DELETE : Kind.PUT;
  }

  /** The second half repeats the first, so that values compress to about half. */
  void writeValue(int row, long address) {
    int half = valueBytes / 2;
    for (int i = 0; i < half; i += Long.BYTES) {
      long word = scramble(((long) (i + 1) << 32) + row);
      Memory.putLong(address + i, word);
      Memory.putLong(address + half + i, word);
    }
  }
}

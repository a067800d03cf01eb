package dev.varve.bench.jmh;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.varve.internal.entry.Key;
import dev.varve.internal.io.Checksums;
import java.nio.ByteBuffer;

/** Kinds of keys. Each ascends with the number of its row. */
public enum KeyShape {
  /** 16 bytes, spread evenly, as hashes are. */
  RANDOM(16),
  /** The row's number in 20 digits. */
  DECIMAL(20),
  /**
   * A long prefix that changes inside a block: 8 digits that count groups of 50 rows, 48 fixed
   * bytes, and the row's number in 8 digits.
   */
  GROUPED(64);

  private static final byte[] PATH =
      "/accounts/europe-west/orders/by-customer/active/".getBytes(US_ASCII);
  private static final int GROUP_ROWS = 50;
  private static final int SHORT_DIGITS = 8;

  private final int length;

  KeyShape(int length) {
    this.length = length;
  }

  public int length() {
    return length;
  }

  /** The key of one row out of {@code rows}. */
  public Key key(int row, int rows) {
    return Key.of(put(ByteBuffer.allocate(length), row, rows).array());
  }

  /** Appends the key of one row out of {@code rows}. */
  public ByteBuffer put(ByteBuffer to, int row, int rows) {
    return switch (this) {
      case RANDOM -> putRandom(to, row, rows);
      case DECIMAL -> putDigits(to, row, length);
      case GROUPED ->
          putDigits(putDigits(to, row / GROUP_ROWS, SHORT_DIGITS).put(PATH), row, SHORT_DIGITS);
    };
  }

  /** Each row draws from its own slice of the range, so that nothing has to be sorted. */
  private static ByteBuffer putRandom(ByteBuffer to, int row, int rows) {
    long slice = Long.MAX_VALUE / rows;
    long noise = Checksums.mix(row + 1L);
    return to.putLong(2 * (row * slice + Math.unsignedMultiplyHigh(noise, slice)))
        .putLong(Checksums.mix(noise));
  }

  private static ByteBuffer putDigits(ByteBuffer to, int number, int digits) {
    int start = to.position();
    for (int i = digits - 1, rest = number; i >= 0; i--, rest /= 10) {
      to.put(start + i, (byte) ('0' + rest % 10));
    }
    return to.position(start + digits);
  }
}

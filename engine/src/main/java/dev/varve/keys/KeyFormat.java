package dev.varve.keys;

/** What the builder and the reader agree on. The package's documentation gives the format. */
final class KeyFormat {
  // A direction is the mask that each byte of a field is XORed with.
  static final int ASCENDING = 0x00;
  static final int DESCENDING = 0xff;

  /** In a field of variable length, is followed by {@link #ZERO} or {@link #END}. */
  static final int ESCAPE = 0x00;

  static final int ZERO = 0xff;
  static final int END = 0x01;

  private KeyFormat() {}

  /** Bits whose unsigned order is that of {@link Double#compare}. */
  static long sortableBits(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits < 0 ? ~bits : bits ^ Long.MIN_VALUE;
  }

  static double fromSortableBits(long bits) {
    return Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
  }
}

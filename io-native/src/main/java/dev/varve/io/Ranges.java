package dev.varve.io;

/** Argument checks that the implementations share. */
final class Ranges {
  private static final long MAX_SLAB_BYTES = 1L << 30;

  private Ranges() {}

  static void checkSlab(long bytes) {
    if (bytes <= 0 || bytes > MAX_SLAB_BYTES) {
      throw new IllegalArgumentException("A slab holds 1 byte to 1 GiB, not " + bytes + " bytes");
    }
  }

  /** The kernel would read a negative length as a huge one, and overrun the buffer. */
  static void checkTransfer(long position, int length) {
    if (position < 0 || length < 0) {
      throw new IllegalArgumentException("Negative position " + position + " or length " + length);
    }
  }
}

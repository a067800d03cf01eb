package dev.varve.internal.io;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Ties a checksum to a file and an offset, so that intact bytes in the wrong place fail the check.
 */
public final class Checksums {
  private Checksums() {}

  /** What is stored for {@code crc32c} at an offset of the file with this salt. */
  public static int bind(int crc32c, long salt, long offset) {
    return crc32c ^ (int) mix(salt + offset);
  }

  /** Spreads every bit over the whole word: the finalizer of SplitMix64. */
  public static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }

  /** A random salt for a new file, or a random id for a new store. */
  public static long newSalt() {
    return ThreadLocalRandom.current().nextLong();
  }
}

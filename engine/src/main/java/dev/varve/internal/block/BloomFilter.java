package dev.varve.internal.block;

import dev.varve.io.Memory;

/**
 * A Bloom filter that keeps all bits of a key in one line of 64 bytes.
 *
 * <p>For a key's hash {@code h}, the line is {@code ((h >>> 32) * lines) >>> 32}. With {@code x} as
 * the low 32 bits of the hash, each probe tests bit {@code x >>> 23} of the line and then
 * multiplies {@code x} by {@code 0x9e3779b9}, wrapping at 32 bits. Bit {@code b} is bit {@code b %
 * 8} of byte {@code b / 8}.
 */
public final class BloomFilter {
  /** This filter's tag in a table. */
  public static final int TYPE = 1;

  public static final int LINE_BYTES = 64;
  public static final int MAX_PROBES = 16;

  private static final int BIT_SHIFT = Integer.SIZE - 9;
  private static final int PROBE_MULTIPLIER = 0x9e3779b9;

  private BloomFilter() {}

  public static int lines(int keys, double bitsPerKey) {
    return Math.max(1, (int) Math.ceil(keys * bitsPerKey / (LINE_BYTES * Byte.SIZE)));
  }

  /** Fewer than the classic ln 2 per bit, because lines fill unevenly. */
  public static int probes(double bitsPerKey) {
    return Math.clamp(Math.round(bitsPerKey * 0.6), 1, MAX_PROBES);
  }

  /** Writes the filter of the first {@code count} hashes. */
  public static void build(long address, int lines, int probes, long[] hashes, int count) {
    Memory.fill(address, (long) lines * LINE_BYTES, (byte) 0);
    for (int i = 0; i < count; i++) {
      long line = line(address, lines, hashes[i]);
      int bits = (int) hashes[i];
      for (int probe = 0; probe < probes; probe++, bits *= PROBE_MULTIPLIER) {
        int bit = bits >>> BIT_SHIFT;
        long word = word(line, bit);
        Memory.putLong(word, Memory.getLong(word) | 1L << bit);
      }
    }
  }

  public static boolean mayContain(long address, int lines, int probes, long hash) {
    return lineMayContain(line(address, lines, hash), probes, hash);
  }

  public static boolean lineMayContain(long line, int probes, long hash) {
    int bits = (int) hash;
    // No early exit: a mispredicted branch costs more than the remaining probes.
    long all = 1;
    for (int probe = 0; probe < probes; probe++, bits *= PROBE_MULTIPLIER) {
      int bit = bits >>> BIT_SHIFT;
      all &= Memory.getLong(word(line, bit)) >>> bit;
    }
    return all != 0;
  }

  /** The address of the line that has the bits of a hash. */
  public static long line(long address, int lines, long hash) {
    return address + (((hash >>> 32) * lines) >>> 32) * LINE_BYTES;
  }

  private static long word(long line, int bit) {
    return line + (long) (bit >>> 6) * Long.BYTES;
  }
}

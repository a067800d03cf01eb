package dev.varve.bench.jmh.bloom;

import dev.varve.internal.block.BloomFilter;
import dev.varve.io.Memory;

/** Where a filter puts the bits of a key. Both take the same memory. */
public enum Placement {
  /** The engine's {@link BloomFilter}: all in one cache line. */
  ONE_LINE {
    @Override
    int probes(int bitsPerKey) {
      return BloomFilter.probes(bitsPerKey);
    }

    @Override
    void build(long address, int lines, int probes, long[] hashes) {
      BloomFilter.build(address, lines, probes, hashes, hashes.length);
    }

    @Override
    boolean mayContain(long address, int lines, int probes, long hash) {
      return BloomFilter.mayContain(address, lines, probes, hash);
    }
  },

  /** Anywhere in the filter, by double hashing. A probe stops at the first bit that is clear. */
  SCATTERED {
    @Override
    int probes(int bitsPerKey) {
      return Math.max(1, (int) Math.round(bitsPerKey * Math.log(2)));
    }

    @Override
    void build(long address, int lines, int probes, long[] hashes) {
      Memory.fill(address, (long) lines * BloomFilter.LINE_BYTES, (byte) 0);
      for (long hash : hashes) {
        for (int probe = 0; probe < probes; probe++) {
          long bit = scatteredBit(lines, hash, probe);
          long word = wordOf(address, bit);
          Memory.putLong(word, Memory.getLong(word) | 1L << bit);
        }
      }
    }

    @Override
    boolean mayContain(long address, int lines, int probes, long hash) {
      for (int probe = 0; probe < probes; probe++) {
        long bit = scatteredBit(lines, hash, probe);
        if ((Memory.getLong(wordOf(address, bit)) & 1L << bit) == 0) {
          return false;
        }
      }
      return true;
    }
  };

  /** How many bits a key sets. */
  abstract int probes(int bitsPerKey);

  abstract void build(long address, int lines, int probes, long[] hashes);

  abstract boolean mayContain(long address, int lines, int probes, long hash);

  /** Scales by a multiplication, as the engine does, since a division would dwarf the rest. */
  private static long scatteredBit(int lines, long hash, int probe) {
    long fraction = Integer.toUnsignedLong((int) hash + probe * (int) (hash >>> 32));
    return (fraction * lines * BloomFilter.LINE_BYTES * Byte.SIZE) >>> 32;
  }

  private static long wordOf(long address, long bit) {
    return address + bit / Long.SIZE * Long.BYTES;
  }
}

package dev.varve.internal.memtable;

import dev.varve.internal.memory.PageArena;
import dev.varve.io.Memory;

/**
 * Spares most gets the search of a memtable: a Bloom filter with four bits of one word per key. It
 * takes its memory only once the tree has outgrown the CPU cache, so idle stores stay small.
 */
final class MemtableFilter {
  private static final int BUFFER_BYTES_PER_FILTER_BYTE = 64;
  private static final int MAX_CHUNK_WORDS = 4096;
  private static final int MAX_EARLY_KEYS = 512;

  private final PageArena arena;
  private final int words;
  private final long[] earlyHashes;
  private int earlyKeys;

  /** The addresses of the filter's pieces; empty until it is built. */
  private volatile long[] chunks = new long[0];

  MemtableFilter(PageArena arena, long bufferBytes) {
    this.arena = arena;
    words = (int) Long.highestOneBit(bufferBytes / BUFFER_BYTES_PER_FILTER_BYTE / Long.BYTES);
    earlyHashes = new long[Math.min(words, MAX_EARLY_KEYS)];
  }

  void add(long hash) {
    if (chunks.length == 0) {
      if (earlyKeys < earlyHashes.length) {
        earlyHashes[earlyKeys++] = hash;
        return;
      }
      build();
    }
    set(chunks, hash);
  }

  boolean mayContain(long hash) {
    long[] built = chunks;
    return built.length == 0 || (~Memory.getLong(word(built, hash)) & bits(hash)) == 0;
  }

  private void build() {
    int chunkBytes = Math.min(words, MAX_CHUNK_WORDS) * Long.BYTES;
    long[] built = new long[Math.ceilDiv(words, MAX_CHUNK_WORDS)];
    for (int i = 0; i < built.length; i++) {
      built[i] = arena.allocate(chunkBytes, Long.BYTES);
      Memory.fill(built[i], chunkBytes, (byte) 0);
    }
    for (long hash : earlyHashes) {
      set(built, hash);
    }
    chunks = built;
  }

  private void set(long[] built, long hash) {
    long word = word(built, hash);
    Memory.putLong(word, Memory.getLong(word) | bits(hash));
  }

  private long word(long[] built, long hash) {
    int index = (int) (hash >>> 32) & (words - 1);
    return built[index / MAX_CHUNK_WORDS] + (long) (index % MAX_CHUNK_WORDS) * Long.BYTES;
  }

  private static long bits(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
  }
}

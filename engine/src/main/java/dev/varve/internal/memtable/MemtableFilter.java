package dev.varve.internal.memtable;

import dev.varve.internal.memory.PageArena;
import dev.varve.io.Memory;

/**
 * Spares most gets the search of a memtable: a Bloom filter with four bits of one word per key. A
 * memtable starts with a small one, so that a store with few rows holds little memory.
 */
final class MemtableFilter {
  private static final int BUFFER_BYTES_PER_FILTER_BYTE = 64;
  private static final int MAX_CHUNK_WORDS = 4096;
  private static final int MIN_WORDS = 16;

  /**
   * Growing hashes all keys again. At this factor, that is a thirtieth of a full memtable's keys.
   */
  private static final int GROWTH = 32;

  /** About ten bits for each key. */
  private static final int KEYS_PER_WORD = 6;

  private final int words;
  private final int fullWords;

  /** The addresses of its pieces. */
  private final long[] chunks;

  private long keys;

  /** An empty filter of the least size above {@code outgrownWords}, or else of full size. */
  MemtableFilter(PageArena arena, long bufferBytes, int outgrownWords) {
    fullWords = (int) Long.highestOneBit(bufferBytes / BUFFER_BYTES_PER_FILTER_BYTE / Long.BYTES);
    int size = fullWords;
    while (size / GROWTH >= MIN_WORDS && size / GROWTH > outgrownWords) {
      size /= GROWTH;
    }
    words = size;
    int chunkBytes = Math.min(words, MAX_CHUNK_WORDS) * Long.BYTES;
    chunks = new long[Math.ceilDiv(words, MAX_CHUNK_WORDS)];
    for (int i = 0; i < chunks.length; i++) {
      chunks[i] = arena.allocate(chunkBytes, Long.BYTES);
      Memory.fill(chunks[i], chunkBytes, (byte) 0);
    }
  }

  int words() {
    return words;
  }

  boolean isOutgrown() {
    return words < fullWords && keys >= (long) KEYS_PER_WORD * words;
  }

  void add(long hash) {
    long word = word(hash);
    Memory.putLong(word, Memory.getLong(word) | bits(hash));
    if (words < fullWords) { // Stop counting at full size, since readers share this cache line.
      keys++;
    }
  }

  boolean mayContain(long hash) {
    return (~Memory.getLong(word(hash)) & bits(hash)) == 0;
  }

  /** The address of the word for a hash. */
  long word(long hash) {
    int index = (int) (hash >>> 32) & (words - 1);
    return chunks[index / MAX_CHUNK_WORDS] + (long) (index % MAX_CHUNK_WORDS) * Long.BYTES;
  }

  private static long bits(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
  }
}

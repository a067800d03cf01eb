package dev.varve.internal.memtable;

import dev.varve.internal.memory.PageArena;
import dev.varve.io.Memory;
import java.lang.invoke.VarHandle;

/**
 * Remembers, by hash, the leaf and the slot in which a key was last overwritten. A get or a write
 * of a hot key then needs no descent of the tree.
 *
 * <pre>
 * hint: | slot | the entry that was put there |
 * slot: | hash: u16 | address of the leaf, whose six low bits are the slot's index: u48 |
 * </pre>
 *
 * <p>A hint may be missing, out of date or another key's, so whoever follows one compares the key
 * that it finds in the slot. The leaf is always one of the tree's. The entry is only for fetching,
 * so that its cache miss overlaps the leaf's.
 */
final class SlotHints {
  static final long NONE = 0;

  private static final long HASH_MASK = -1L << 48;
  private static final long INDEX_MASK = 63;
  private static final int ENTRY = 8;
  private static final int HINT_BYTES = 16;

  /** A key's hint is one of these, which share a cache line. */
  private static final int BUCKET_HINTS = 4;

  private static final int CHUNK_HINTS = 512;
  private static final int CHUNK_BYTES = CHUNK_HINTS * HINT_BYTES;

  /** Each is allocated when it is first written, so no single write pays for a large table. */
  private final long[] chunks;

  SlotHints(long keys) {
    chunks = new long[(int) (bytesFor(keys) / CHUNK_BYTES)];
  }

  /** The size of a table that so many keys fill to between a quarter and a half. */
  static long bytesFor(long keys) {
    return Math.max(CHUNK_BYTES, Long.highestOneBit(4 * keys) * HINT_BYTES);
  }

  /** The slot in a hint. The writer may change it at any time, so a reader calls this once. */
  static long slot(long hint) {
    long slot = Memory.getLong(hint);
    VarHandle.acquireFence();
    return slot;
  }

  static long leaf(long slot) {
    return slot & ~HASH_MASK & ~INDEX_MASK;
  }

  static int index(long slot) {
    return (int) (slot & INDEX_MASK);
  }

  static long entry(long hint) {
    return Memory.getLong(hint + ENTRY);
  }

  static void setEntry(long hint, long entry) {
    Memory.putLong(hint + ENTRY, entry);
  }

  boolean hasRoomFor(long keys) {
    return keys <= (long) chunks.length * CHUNK_HINTS * 3 / 4;
  }

  /** The address of a hint for this hash, or {@link #NONE}. */
  long find(long hash) {
    long chunk = chunks[chunkOf(hash)];
    if (chunk == 0) {
      return NONE;
    }
    VarHandle.acquireFence();
    long hint = placeOf(chunk, hash);
    long slot = Memory.getLong(hint);
    return slot != 0 && hasHash(slot, hash) ? hint : NONE;
  }

  void put(PageArena arena, long hash, long leaf, int index, long entry) {
    if (leaf(leaf) != leaf) {
      return; // The address does not fit, which needs an unusual allocator.
    }
    long chunk = chunks[chunkOf(hash)];
    if (chunk == 0) {
      chunk = arena.allocate(CHUNK_BYTES, BUCKET_HINTS * HINT_BYTES);
      Memory.fill(chunk, CHUNK_BYTES, (byte) 0);
      VarHandle.releaseFence();
      chunks[chunkOf(hash)] = chunk;
    }
    long hint = placeOf(chunk, hash);
    setEntry(hint, entry);
    VarHandle.releaseFence();
    Memory.putLong(hint, (hash & HASH_MASK) | leaf | index);
  }

  private int chunkOf(long hash) {
    return (int) hash >>> Integer.numberOfTrailingZeros(CHUNK_HINTS) & (chunks.length - 1);
  }

  /** The address of the hint with this hash, else of a free one, else of the one to replace. */
  private static long placeOf(long chunk, long hash) {
    int home = (int) hash & (CHUNK_HINTS - 1);
    for (int way = 0; way < BUCKET_HINTS; way++) {
      long hint = chunk + (long) (home ^ way) * HINT_BYTES;
      long slot = Memory.getLong(hint);
      if (slot == 0 || hasHash(slot, hash)) {
        return hint;
      }
    }
    return chunk + (long) home * HINT_BYTES;
  }

  private static boolean hasHash(long slot, long hash) {
    return ((slot ^ hash) & HASH_MASK) == 0;
  }
}

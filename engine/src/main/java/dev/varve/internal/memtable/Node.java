package dev.varve.internal.memtable;

import dev.varve.internal.entry.Key;
import dev.varve.io.Memory;
import java.lang.invoke.VarHandle;

/**
 * The layout of a B+tree node.
 *
 * <pre>
 * node: | version | count: u32 | prefix length: u32 | low fence | high fence | next leaf | height | parent | slots | stamp |
 * slot: | head | entry | child, unless in a leaf |
 * </pre>
 *
 * <p>A leaf's slot holds the newest entry of a key; an inner one, the first entry under its child.
 * All keys between the fences share a prefix, and a head is the eight bytes after it, so a search
 * seldom leaves the node.
 *
 * <p>No entry beneath a node is newer than its stamp, unless the node is the last of its height.
 * The stamp comes last, where a search seldom reads, since each write beneath changes it.
 *
 * <p>Only the writer follows the parent, which is 0 in the root.
 *
 * <p>The version is odd while the writer changes the node. A reader confirms that it has not moved
 * before following any address.
 */
final class Node {
  static final int CAPACITY = 32;

  /** What {@link #search} returns if the node changed under it. */
  static final int STALE = Integer.MIN_VALUE;

  private static final int CACHE_LINE_BYTES = 64;
  private static final int COUNT = 8;
  private static final int PREFIX_LENGTH = 12;
  private static final int LOW_FENCE = 16;
  private static final int HIGH_FENCE = 24;
  private static final int NEXT_LEAF = 32;
  private static final int HEIGHT = 40;
  private static final int PARENT = 48;
  private static final int SLOTS = 56;
  private static final int SLOT_ENTRY = 8;
  private static final int SLOT_CHILD = 16;
  private static final int LEAF_SLOT_BYTES = 16;
  private static final int INNER_SLOT_BYTES = 24;

  static final int VERSION_BYTES = Long.BYTES;
  static final int MAX_BYTES = SLOTS + CAPACITY * INNER_SLOT_BYTES;

  private Node() {}

  /** An empty node with no fences. Leaves have height 0. */
  static long create(NodeSpace space, int height) {
    long node = space.take();
    for (int offset = 0; offset < SLOTS; offset += Long.BYTES) {
      Memory.putLong(node + offset, 0);
    }
    Memory.putInt(node + HEIGHT, height);
    return node;
  }

  static int bytes(int height) {
    return stampOffset(height) + Long.BYTES;
  }

  static long version(long node) {
    long version = Memory.getLong(node);
    VarHandle.acquireFence();
    return version;
  }

  static boolean isChanging(long version) {
    return (version & 1) != 0;
  }

  static boolean isUnchanged(long node, long version) {
    VarHandle.acquireFence();
    return Memory.getLong(node) == version;
  }

  static void beginChange(long node) {
    Memory.putLong(node, Memory.getLong(node) | 1);
    VarHandle.storeStoreFence();
  }

  static void endChange(long node) {
    VarHandle.releaseFence();
    Memory.putLong(node, Memory.getLong(node) + 1);
  }

  /** The length of the header and the slots in use. */
  static int usedBytes(long node) {
    return SLOTS + count(node) * slotBytes(height(node));
  }

  /**
   * The slot with this key, else the complement of the first slot above it, or {@link #STALE}. An
   * inner node's first slot counts as below every key.
   */
  static int search(long node, long version, int height, Key key) {
    int prefixLength = prefixLength(node);
    long head = key.head(prefixLength);
    int low = height == 0 ? 0 : 1;
    int high = count(node);
    while (low < high) {
      int middle = (low + high) >>> 1;
      long slot = slot(node, height, middle);
      int order = Long.compareUnsigned(head, Memory.getLong(slot));
      if (order == 0) {
        long entry = Memory.getLong(slot + SLOT_ENTRY);
        if (!isUnchanged(node, version)) {
          return STALE;
        }
        int tailLength = MemtableEntry.keyLength(entry) - prefixLength;
        order =
            key.compareTo(
                prefixLength,
                key.length(),
                MemtableEntry.keyAddress(entry) + prefixLength,
                tailLength);
        if (order == 0) {
          return middle;
        }
      }
      if (order > 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return ~low;
  }

  /**
   * Prefetches the cache lines of a node near the leaves, which is seldom in the CPU's cache. These
   * loads overlap, where those of a binary search would wait for memory in turn. The caller must
   * use the result, or the JIT drops them. The line of an inner node's stamp is left out, since
   * another core has often just written it.
   */
  static int fetch(long node, int height) {
    int sum = 0;
    if (height <= 1) {
      int end = height == 0 ? bytes(0) : bytes(1) - CACHE_LINE_BYTES;
      for (int offset = 0; offset < end; offset += CACHE_LINE_BYTES) {
        sum += Memory.getInt(node + offset);
      }
    }
    return sum;
  }

  /** Whether a leaf has room, and the key is above all its keys. For the writer only. */
  static boolean hasRoomAtEnd(long leaf, Key key) {
    long last = entry(leaf, 0, count(leaf) - 1);
    return count(leaf) < CAPACITY && MemtableEntry.compare(key, last) > 0;
  }

  /** Opens a gap and fills it. {@code child} is ignored in a leaf. */
  static void insert(long node, int index, Key key, long entry, long child) {
    int height = height(node);
    int count = count(node);
    long slot = slot(node, height, index);
    if (index < count) {
      Memory.copy(slot, slot + slotBytes(height), (long) (count - index) * slotBytes(height));
    }
    Memory.putLong(slot, key.head(prefixLength(node)));
    Memory.putLong(slot + SLOT_ENTRY, entry);
    if (height > 0) {
      Memory.putLong(slot + SLOT_CHILD, child);
      Memory.putLong(child + PARENT, node);
    }
    Memory.putInt(node + COUNT, count + 1);
  }

  /** Moves the slots from {@code index} on into the new node {@code right}. */
  static void split(long node, int index, long right, Key scratch, Key otherScratch) {
    int height = height(node);
    int moved = count(node) - index;
    long separator = entry(node, height, index);
    Memory.copy(
        slot(node, height, index), slot(right, height, 0), (long) moved * slotBytes(height));
    Memory.putInt(right + COUNT, moved);
    Memory.putInt(right + PREFIX_LENGTH, prefixLength(node));
    Memory.putLong(right + LOW_FENCE, separator);
    Memory.putLong(right + HIGH_FENCE, Memory.getLong(node + HIGH_FENCE));
    Memory.putLong(right + NEXT_LEAF, nextLeaf(node));
    Memory.putInt(node + COUNT, index);
    Memory.putLong(node + HIGH_FENCE, separator);
    Memory.putLong(node + NEXT_LEAF, right);
    for (int i = 0; height > 0 && i < moved; i++) {
      Memory.putLong(child(right, i) + PARENT, right);
    }
    lengthenPrefix(node, scratch, otherScratch);
    lengthenPrefix(right, scratch, otherScratch);
  }

  /** Replaces a leaf's entry by a newer version. One aligned store needs no change of version. */
  static void replace(long leaf, int index, long entry) {
    VarHandle.releaseFence();
    Memory.putLong(slot(leaf, 0, index) + SLOT_ENTRY, entry);
  }

  static void stamp(long node, int height, long sequence) {
    Memory.putLong(node + stampOffset(height), sequence);
  }

  /** Stamps a leaf and the nodes above it, for a write that has not come down through them. */
  static void stampUpwards(long leaf, long sequence) {
    long node = leaf;
    for (int height = 0; parent(node) != 0; node = parent(node)) {
      stamp(node, height++, sequence);
    }
  }

  static boolean mayHoldNewer(long node, int height, long sequence) {
    return highFence(node) == MemtableEntry.NONE
        || Memory.getLong(node + stampOffset(height)) > sequence;
  }

  /** An entry with the least key that belongs to the right of the node, if any does. */
  static long highFence(long node) {
    return Memory.getLong(node + HIGH_FENCE);
  }

  static int count(long node) {
    return Memory.getInt(node + COUNT);
  }

  static int height(long node) {
    return Memory.getInt(node + HEIGHT);
  }

  /** The leaf to the right, or 0. */
  static long nextLeaf(long leaf) {
    return Memory.getLong(leaf + NEXT_LEAF);
  }

  static long entry(long node, int height, int index) {
    return Memory.getLong(slot(node, height, index) + SLOT_ENTRY);
  }

  static long child(long inner, int index) {
    return Memory.getLong(slot(inner, 1, index) + SLOT_CHILD);
  }

  private static void lengthenPrefix(long node, Key scratch, Key otherScratch) {
    long low = Memory.getLong(node + LOW_FENCE);
    long high = Memory.getLong(node + HIGH_FENCE);
    if (low == MemtableEntry.NONE || high == MemtableEntry.NONE) {
      return;
    }
    int length =
        MemtableEntry.readKey(low, scratch).sharedPrefix(MemtableEntry.readKey(high, otherScratch));
    if (length > prefixLength(node)) {
      Memory.putInt(node + PREFIX_LENGTH, length);
      int height = height(node);
      for (int i = 0; i < count(node); i++) {
        Memory.putLong(
            slot(node, height, i),
            MemtableEntry.readKey(entry(node, height, i), scratch).head(length));
      }
    }
  }

  private static long parent(long node) {
    return Memory.getLong(node + PARENT);
  }

  private static int prefixLength(long node) {
    return Memory.getInt(node + PREFIX_LENGTH);
  }

  private static long slot(long node, int height, int index) {
    return node + SLOTS + (long) index * slotBytes(height);
  }

  private static int stampOffset(int height) {
    return SLOTS + CAPACITY * slotBytes(height);
  }

  private static int slotBytes(int height) {
    return height == 0 ? LEAF_SLOT_BYTES : INNER_SLOT_BYTES;
  }
}

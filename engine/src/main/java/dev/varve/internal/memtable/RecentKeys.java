package dev.varve.internal.memtable;

/**
 * The hashes of the last keys that a memtable took, by sequence number. A short transaction is
 * checked against these, which spares it a search of the tree for each read under the write lock.
 *
 * <pre>
 * slot: | hash: u31 | 1 | sequence number: u32 |
 * </pre>
 *
 * <p>A write whose slot holds another number is taken to have changed every key. That covers range
 * deletes, writes to other memtables, and writes that are too old.
 */
final class RecentKeys {
  private static final int SLOTS = 64;
  private static final long IS_SET = 1L << Integer.SIZE;
  private static final long SEQUENCE_MASK = IS_SET - 1;

  private final long[] slots = new long[SLOTS];

  void add(long sequence, long hash) {
    slots[(int) sequence & (SLOTS - 1)] = slotFor(sequence, hash);
  }

  /** Whether a write after {@code since}, up to {@code last}, may have had one of these keys. */
  boolean mayInclude(long since, long last, long[] hashes) {
    for (long sequence = last; sequence > since; sequence--) {
      long slot = slots[(int) sequence & (SLOTS - 1)];
      if ((slot & (IS_SET | SEQUENCE_MASK)) != slotFor(sequence, 0)) {
        return true;
      }
      for (long hash : hashes) {
        if (slot == slotFor(sequence, hash)) {
          return true;
        }
      }
    }
    return false;
  }

  private static long slotFor(long sequence, long hash) {
    return (hash & ~SEQUENCE_MASK) | IS_SET | (sequence & SEQUENCE_MASK);
  }
}

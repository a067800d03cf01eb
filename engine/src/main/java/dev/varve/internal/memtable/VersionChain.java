package dev.varve.internal.memtable;

import dev.varve.internal.memory.PageArena;
import dev.varve.io.Memory;

/**
 * Links the versions of a key from the newest to the oldest, so that any of them is found in
 * logarithmic time.
 *
 * <pre>
 * landmark: | older version | version to jump to | rank |
 * </pre>
 *
 * <p>An entry's link is normally the address of the next older version. In a long chain, every
 * eighth entry links to a <em>landmark</em>, which also has a jump pointer. The jumps have the
 * lengths of the digits of a skew-binary number, so each new one is computed from the last two.
 */
final class VersionChain {
  private static final int SPACING = 8;

  /**
   * The depth at which a chain gets its first landmark. Each later landmark resets the depth to
   * this. Making one walks back to the last, at a cache miss for each step unless the key is hot,
   * so short chains have none.
   */
  private static final int LANDMARK_DEPTH = 64;

  private static final int JUMP = 8;
  private static final int RANK = 16;
  private static final int LANDMARK_BYTES = 24;

  private VersionChain() {}

  /**
   * Puts an entry, which no reader has yet, before the newest version. Returns how many lie beneath
   * it if it has become a landmark, and else 0.
   */
  static long prepend(PageArena arena, long entry, long newest) {
    int depth = MemtableEntry.depth(newest) + 1;
    if (depth < LANDMARK_DEPTH || depth % SPACING != 0) {
      MemtableEntry.setLink(entry, newest, depth);
      return 0;
    }
    long last = newest;
    for (int i = 1; i < SPACING; i++) {
      last = older(last);
    }
    long over = jump(last);
    boolean doubles = rank(last) - rank(over) == rank(over) - rank(jump(over));
    long landmark = arena.allocate(LANDMARK_BYTES, Long.BYTES);
    Memory.putLong(landmark, newest);
    Memory.putLong(landmark + JUMP, doubles ? jump(over) : last);
    Memory.putLong(landmark + RANK, rank(last) + 1);
    MemtableEntry.setLink(entry, landmark, LANDMARK_DEPTH);
    return LANDMARK_DEPTH + rank(last) * SPACING;
  }

  /** The next older version, or {@link MemtableEntry#NONE}. */
  static long older(long entry) {
    long link = MemtableEntry.link(entry);
    return isLandmark(entry) ? Memory.getLong(link) : link;
  }

  /** How many versions lie beneath an entry. It walks at most to the last landmark. */
  static long countOlder(long entry) {
    int depth = MemtableEntry.depth(entry);
    long landmark = entry;
    for (int i = LANDMARK_DEPTH; i < depth; i++) {
      landmark = older(landmark);
    }
    return depth < LANDMARK_DEPTH ? depth : depth + (rank(landmark) - 1) * SPACING;
  }

  /** The newest version from an entry down that is at most a sequence number; else the oldest. */
  static long floor(long entry, long ceiling) {
    long at = entry;
    while (MemtableEntry.sequence(at) > ceiling && MemtableEntry.link(at) != MemtableEntry.NONE) {
      long target = jump(at);
      at = target != at && MemtableEntry.sequence(target) >= ceiling ? target : older(at);
    }
    return at;
  }

  /** An entry that is no landmark jumps to itself. */
  private static long jump(long entry) {
    return isLandmark(entry) ? Memory.getLong(MemtableEntry.link(entry) + JUMP) : entry;
  }

  private static long rank(long entry) {
    return isLandmark(entry) ? Memory.getLong(MemtableEntry.link(entry) + RANK) : 0;
  }

  private static boolean isLandmark(long entry) {
    return MemtableEntry.depth(entry) == LANDMARK_DEPTH;
  }
}

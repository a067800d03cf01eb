package dev.varve.internal.memtable;

import dev.varve.internal.memory.PageArena;

/**
 * Takes nodes of one size from an arena several at a time. Between the entries each would lie in a
 * page of its own, and a search would miss the TLB at every level.
 */
final class NodeSpace {
  private static final int CACHE_LINE_BYTES = 64;
  private static final int MAX_NODES_AT_ONCE = 32;

  /** It takes at most this part of the nodes so far ahead, so a small memtable stays small. */
  private static final int AHEAD_DIVISOR = 4;

  private final PageArena arena;
  private final int nodeBytes;
  private int taken;
  private int left;
  private long next;

  NodeSpace(PageArena arena, int nodeBytes) {
    this.arena = arena;
    this.nodeBytes = Math.ceilDiv(nodeBytes, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
  }

  long take() {
    if (left == 0) {
      int count = Math.clamp(taken / AHEAD_DIVISOR, 1, MAX_NODES_AT_ONCE);
      next = arena.allocate(count * nodeBytes, CACHE_LINE_BYTES);
      left = count;
    }
    left--;
    taken++;
    next += nodeBytes;
    return next - nodeBytes;
  }
}

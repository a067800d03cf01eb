package dev.varve.internal.entry;

import dev.varve.internal.io.Checksums;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Disjoint gaps in key order, as an immutable treap. Null is the empty one. A change copies a path,
 * so readers need no lock and no {@code Error} can leave it half made.
 */
final class GapTree {
  private final Gap gap;
  private final long gapBytes;
  private final long priority;
  private final @Nullable GapTree left;
  private final @Nullable GapTree right;
  private final long bytes;

  private GapTree(
      Gap gap, long gapBytes, long priority, @Nullable GapTree left, @Nullable GapTree right) {
    this.gap = gap;
    this.gapBytes = gapBytes;
    this.priority = priority;
    this.left = left;
    this.right = right;
    bytes = heapBytes(left) + gapBytes + heapBytes(right);
  }

  static long heapBytes(@Nullable GapTree tree) {
    return tree == null ? 0 : tree.bytes;
  }

  /** The gap that watches a key. It allocates nothing. */
  static @Nullable Gap find(@Nullable GapTree tree, Key key) {
    while (tree != null) {
      if (key.isBefore(tree.gap.watched().start())) {
        tree = tree.left;
      } else if (key.isBefore(tree.gap.watched().limit())) {
        return tree.gap;
      } else {
        tree = tree.right;
      }
    }
    return null;
  }

  /** Adds the gaps that overlap a range to a list, in order. */
  static void collect(@Nullable GapTree tree, KeyRange range, List<Gap> into) {
    if (tree == null) {
      return;
    }
    KeyRange own = tree.gap.watched();
    if (range.start().isBefore(own.start())) {
      collect(tree.left, range, into);
    }
    if (own.overlaps(range)) {
      into.add(tree.gap);
    }
    if (own.limit().isBefore(range.limit())) {
      collect(tree.right, range, into);
    }
  }

  /** Drops the gaps that overlap a range, and puts others, which are in order, in their place. */
  static @Nullable GapTree replace(
      @Nullable GapTree tree, KeyRange range, List<Gap> gaps, long seed) {
    GapTree result = before(tree, range.start());
    for (Gap gap : gaps) {
      if (!gap.watched().isEmpty()) {
        result = join(result, new GapTree(gap, gap.heapBytes(), scramble(seed++), null, null));
      }
    }
    return join(result, from(tree, range.limit()));
  }

  /** The tree without one gap, which the seed chooses at random by size. */
  @Nullable GapTree withoutAny(long seed) {
    return withoutByte(Math.floorMod(scramble(seed), bytes));
  }

  private @Nullable GapTree withoutByte(long offset) {
    if (left != null && offset < left.bytes) {
      return with(left.withoutByte(offset), right);
    }
    long beyond = offset - heapBytes(left) - gapBytes;
    return right != null && beyond >= 0 ? with(left, right.withoutByte(beyond)) : join(left, right);
  }

  private static @Nullable GapTree before(@Nullable GapTree tree, Key key) {
    if (tree == null) {
      return null;
    }
    return key.isBefore(tree.gap.watched().limit())
        ? before(tree.left, key)
        : tree.with(tree.left, before(tree.right, key));
  }

  private static @Nullable GapTree from(@Nullable GapTree tree, Key key) {
    if (tree == null) {
      return null;
    }
    return tree.gap.watched().start().isBefore(key)
        ? from(tree.right, key)
        : tree.with(from(tree.left, key), tree.right);
  }

  private static @Nullable GapTree join(@Nullable GapTree low, @Nullable GapTree high) {
    if (low == null || high == null) {
      return low == null ? high : low;
    }
    return low.priority > high.priority
        ? low.with(low.left, join(low.right, high))
        : high.with(join(low, high.left), high.right);
  }

  private GapTree with(@Nullable GapTree newLeft, @Nullable GapTree newRight) {
    return new GapTree(gap, gapBytes, priority, newLeft, newRight);
  }

  /** Chance comes from a counter, so that a simulation can be repeated. */
  private static long scramble(long seed) {
    return Checksums.mix(seed * 0x9e3779b97f4a7c15L);
  }
}

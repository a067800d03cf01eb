package dev.varve.internal.entry;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.io.Checksums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The range deletes of a memtable, for one writer and any number of readers.
 *
 * <p>Each delete makes a new version of a persistent treap of disjoint ranges, which shares all but
 * a few nodes with the last. Adding and searching thus take logarithmic time however the ranges
 * overlap, and a reader searches the version that its sequence number selects.
 */
public final class RangeDeleteLog implements Coverage {
  private record Node(RangeDelete piece, long priority, @Nullable Node left, @Nullable Node right) {
    Node withChildren(@Nullable Node newLeft, @Nullable Node newRight) {
      return new Node(piece, priority, newLeft, newRight);
    }
  }

  private record Step(RangeDelete delete, Node root) {}

  private volatile Step[] steps = new Step[4];
  private volatile int size;
  private long nodes;

  /** Adds a delete that is newer than all others, and not empty. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  public void add(RangeDelete delete) {
    Node old = size == 0 ? null : steps[size - 1].root();
    Key start = delete.range().start();
    Key limit = delete.range().limit();
    Node root = leaf(delete);
    RangeDelete cutAtStart = find(old, start);
    if (cutAtStart != null && cutAtStart.range().start().isBefore(start)) {
      root =
          join(
              leaf(
                  new RangeDelete(
                      new KeyRange(cutAtStart.range().start(), start), cutAtStart.sequence())),
              root);
    }
    RangeDelete cutAtLimit = find(old, limit);
    if (cutAtLimit != null && cutAtLimit.range().start().isBefore(limit)) {
      root =
          join(
              root,
              leaf(
                  new RangeDelete(
                      new KeyRange(limit, cutAtLimit.range().limit()), cutAtLimit.sequence())));
    }
    root = join(join(endingBy(old, start), root), startingFrom(old, limit));
    if (size == steps.length) {
      steps = Arrays.copyOf(steps, 2 * size);
    }
    steps[size] = new Step(delete, requireNonNull(root));
    size++;
  }

  /** The deletes up to a sequence number, oldest first. */
  public List<RangeDelete> upTo(long sequence) {
    int count = countUpTo(sequence);
    return Arrays.stream(steps, 0, count).map(Step::delete).toList();
  }

  /** Disjoint ranges, in order, that together hold all that the deletes cover. */
  public List<KeyRange> coveredRanges() {
    List<KeyRange> ranges = new ArrayList<>();
    int count = size;
    collect(count == 0 ? null : steps[count - 1].root(), ranges);
    return ranges;
  }

  @Override
  public @Nullable RangeDelete covering(Key key, long sequence) {
    int count = countUpTo(sequence);
    return count == 0 ? null : find(steps[count - 1].root(), key);
  }

  @Override
  public boolean hasNewer(KeyRange range, long sequence) {
    for (int i = countUpTo(sequence); i < size; i++) {
      if (steps[i].delete().range().overlaps(range)) {
        return true;
      }
    }
    return false;
  }

  private int countUpTo(long sequence) {
    int low = 0;
    int high = size;
    Step[] known = steps;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (known[middle].delete().sequence() <= sequence) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private Node leaf(RangeDelete piece) {
    return new Node(piece, Checksums.mix(++nodes), null, null);
  }

  private static void collect(@Nullable Node node, List<KeyRange> ranges) {
    if (node != null) {
      collect(node.left(), ranges);
      KeyRange range = node.piece().range();
      boolean touches = !ranges.isEmpty() && ranges.getLast().limit().equals(range.start());
      ranges.add(touches ? ranges.removeLast().span(range) : range);
      collect(node.right(), ranges);
    }
  }

  private static @Nullable RangeDelete find(@Nullable Node root, Key key) {
    for (Node node = root; node != null; ) {
      if (key.isBefore(node.piece().range().start())) {
        node = node.left();
      } else if (key.isBefore(node.piece().range().limit())) {
        return node.piece();
      } else {
        node = node.right();
      }
    }
    return null;
  }

  private static @Nullable Node endingBy(@Nullable Node node, Key key) {
    if (node == null) {
      return null;
    }
    return key.isBefore(node.piece().range().limit())
        ? endingBy(node.left(), key)
        : node.withChildren(node.left(), endingBy(node.right(), key));
  }

  private static @Nullable Node startingFrom(@Nullable Node node, Key key) {
    if (node == null) {
      return null;
    }
    return node.piece().range().start().isBefore(key)
        ? startingFrom(node.right(), key)
        : node.withChildren(startingFrom(node.left(), key), node.right());
  }

  private static @Nullable Node join(@Nullable Node left, @Nullable Node right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return left.priority() > right.priority()
        ? left.withChildren(left.left(), join(left.right(), right))
        : right.withChildren(join(left, right.left()), right.right());
  }
}

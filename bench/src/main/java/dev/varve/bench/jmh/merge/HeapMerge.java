package dev.varve.bench.jmh.merge;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import java.util.Arrays;
import java.util.List;

/**
 * A binary heap of runs. Moving its root down takes two comparisons a level: one to find the lesser
 * child, and one with that child. The first can be remembered for as long as both children stay.
 */
final class HeapMerge implements Merge {
  private static final int UNKNOWN = 0;

  private final EntryCursor[] runs;

  /** Indexes of runs, as in the engine's merge: moving references would cost GC barriers. */
  private final int[] heap;

  /** For the first nodes of the heap, the place of the lesser child. */
  private final int[] lesserChildren;

  private int size;

  /** {@code memoNodes} says how many nodes, from the root on, remember their lesser child. */
  HeapMerge(List<? extends EntryCursor> runs, int memoNodes) {
    this.runs = runs.toArray(new EntryCursor[0]);
    heap = new int[runs.size()];
    lesserChildren = new int[memoNodes];
  }

  @Override
  public boolean seek(Key target) {
    size = 0;
    for (int run = 0; run < runs.length; run++) {
      if (runs[run].seek(target)) {
        heap[size++] = run;
      }
    }
    Arrays.fill(lesserChildren, UNKNOWN);
    for (int node = size / 2 - 1; node >= 0; node--) {
      moveDown(node);
    }
    return size > 0;
  }

  @Override
  public boolean next() {
    if (!runs[heap[0]].next()) {
      heap[0] = heap[--size];
      Arrays.fill(lesserChildren, UNKNOWN);
    }
    moveDown(0);
    return size > 0;
  }

  @Override
  public Key key() {
    return keyAt(0);
  }

  private void moveDown(int from) {
    int moving = heap[from];
    Key key = keyAt(from);
    int node = from;
    while (2 * node + 1 < size) {
      int child = lesserChild(node);
      if (!keyAt(child).isBefore(key)) {
        remember(node, child);
        break;
      }
      heap[node] = heap[child];
      remember(node, UNKNOWN);
      node = child;
    }
    heap[node] = moving;
  }

  private int lesserChild(int node) {
    if (node < lesserChildren.length && lesserChildren[node] != UNKNOWN) {
      return lesserChildren[node];
    }
    int left = 2 * node + 1;
    return left + 1 < size && keyAt(left + 1).isBefore(keyAt(left)) ? left + 1 : left;
  }

  private void remember(int node, int lesserChild) {
    if (node < lesserChildren.length) {
      lesserChildren[node] = lesserChild;
    }
  }

  private Key keyAt(int node) {
    return runs[heap[node]].key();
  }
}

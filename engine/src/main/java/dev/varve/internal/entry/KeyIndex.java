package dev.varve.internal.entry;

import java.util.Arrays;
import java.util.List;

/** Searches sorted, immutable keys by the eight bytes that follow their shared prefix. */
public final class KeyIndex {
  private final Key[] keys;

  /** Without their last bit, for {@link Key#stepIfBelow}. */
  private final long[] heads;

  private final int prefixLength;

  public KeyIndex(List<Key> sorted) {
    keys = sorted.toArray(new Key[0]);
    prefixLength = keys.length == 0 ? 0 : keys[0].sharedPrefix(keys[keys.length - 1]);
    heads = new long[keys.length];
    Arrays.setAll(heads, i -> keys[i].head(prefixLength) >>> 1);
  }

  public int size() {
    return keys.length;
  }

  public Key get(int index) {
    return keys[index];
  }

  /** The position of the first key above {@code target}; the size if there is none. */
  public int firstAbove(Key target) {
    if (prefixLength > 0 && target.sharedPrefix(keys[0]) < prefixLength) {
      return target.isBefore(keys[0]) ? 0 : keys.length;
    }
    long head = target.head(prefixLength) >>> 1;
    // The first loop finds where the head belongs, and the second decides among equal ones.
    int low = 0;
    for (int left = keys.length + 1; left > 1; left -= left >>> 1) {
      low += Key.stepIfBelow(left >>> 1, heads[low + (left >>> 1) - 1], head);
    }
    int high = low < keys.length && heads[low] == head ? keys.length : low;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (heads[middle] != head || target.isBefore(keys[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}

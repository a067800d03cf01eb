package dev.varve.internal.entry;

import java.util.Arrays;
import java.util.List;

/** Searches sorted, immutable keys by the eight bytes that follow their shared prefix. */
public final class KeyIndex {
  private final Key[] keys;
  private final long[] heads;
  private final int prefixLength;

  public KeyIndex(List<Key> sorted) {
    keys = sorted.toArray(new Key[0]);
    prefixLength = keys.length == 0 ? 0 : keys[0].sharedPrefix(keys[keys.length - 1]);
    heads = new long[keys.length];
    Arrays.setAll(heads, i -> keys[i].head(prefixLength));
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
    long head = target.head(prefixLength);
    int low = firstNotBelow(head);
    int high = low < heads.length && heads[low] == head ? heads.length : low;
    while (low < high) {
      int middle = (low + high) >>> 1;
      long other = heads[middle];
      if (head == other ? target.isBefore(keys[middle]) : Long.compareUnsigned(head, other) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** It has no branch on the heads, since every other one would be mispredicted. */
  private int firstNotBelow(long head) {
    int low = 0;
    for (int left = heads.length + 1; left > 1; left -= left >>> 1) {
      int half = left >>> 1;
      long other = heads[low + half - 1];
      long borrow = (~other & head) | ((~other | head) & (other - head));
      low += half & (int) (borrow >> 63);
    }
    return low;
  }
}

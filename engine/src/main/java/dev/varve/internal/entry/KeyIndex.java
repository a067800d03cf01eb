package dev.varve.internal.entry;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Searches sorted, immutable keys by their <em>heads</em>: the eight bytes that follow their shared
 * prefix. Keys with the same head, such as those of one tenant, get an index of their own.
 */
public final class KeyIndex {
  /** Each level takes about 32 bytes of heap for each of its keys. */
  private static final int MAX_LEVELS = 3;

  /** Fewer keys with one head are compared whole. */
  private static final int MIN_GROUP_KEYS = 3;

  /** About so many, within a factor of two. */
  private static final int BUCKETS_PER_KEY = 4;

  private final Key[] keys;
  private final long[] heads;
  private final int prefixLength;

  // The span of the heads is cut into equal buckets. Where keys are spread evenly, most are empty,
  // and a search ends without the mispredicted branches of a binary one.
  private final long leastHead;
  private final int bucketShift;
  private final int[] bucketStarts;

  /** The index of each group of keys with one head, at the position of its first. */
  private final @Nullable KeyIndex[] groups;

  public KeyIndex(List<Key> sorted) {
    this(sorted, MAX_LEVELS);
  }

  private KeyIndex(List<Key> sorted, int levels) {
    keys = sorted.toArray(new Key[0]);
    prefixLength = keys.length == 0 ? 0 : keys[0].sharedPrefix(keys[keys.length - 1]);
    heads = new long[keys.length];
    Arrays.setAll(heads, i -> keys[i].head(prefixLength));

    leastHead = keys.length == 0 ? 0 : heads[0];
    long span = keys.length == 0 ? 0 : heads[keys.length - 1] - leastHead;
    bucketShift = Math.max(0, bitLength(span) - bitLength((long) BUCKETS_PER_KEY * keys.length));
    bucketStarts = new int[(int) (span >>> bucketShift) + 2];
    for (long head : heads) {
      bucketStarts[(int) ((head - leastHead) >>> bucketShift) + 1]++;
    }
    for (int i = 1; i < bucketStarts.length; i++) {
      bucketStarts[i] += bucketStarts[i - 1];
    }

    groups = new KeyIndex[keys.length];
    for (int first = 0, end = 1; levels > 1 && first < keys.length; end++) {
      if (end == keys.length || heads[end] != heads[first]) {
        if (end - first >= MIN_GROUP_KEYS) {
          groups[first] = new KeyIndex(sorted.subList(first, end), levels - 1);
        }
        first = end;
      }
    }
  }

  public int size() {
    return keys.length;
  }

  public Key get(int index) {
    return keys[index];
  }

  /** The position of the first key above {@code target}; the size if there is none. */
  public int firstAbove(Key target) {
    int before = 0;
    for (KeyIndex level = this; ; ) {
      Key[] sorted = level.keys;
      if (level.prefixLength > 0 && target.sharedPrefix(sorted[0]) < level.prefixLength) {
        return before + (target.isBefore(sorted[0]) ? 0 : sorted.length);
      }
      long head = target.head(level.prefixLength);
      int first = level.firstNotBelow(head);
      if (first == sorted.length || level.heads[first] != head) {
        return before + first;
      }
      KeyIndex group = level.groups[first];
      if (group == null) {
        return before + level.compareFrom(first, target);
      }
      before += first;
      level = group;
    }
  }

  private int firstNotBelow(long head) {
    if (Long.compareUnsigned(head, leastHead) <= 0) {
      return 0;
    }
    long bucket = (head - leastHead) >>> bucketShift;
    if (Long.compareUnsigned(bucket, bucketStarts.length - 1) >= 0) {
      return heads.length;
    }
    int low = bucketStarts[(int) bucket];
    int high = bucketStarts[(int) bucket + 1];
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Long.compareUnsigned(heads[middle], head) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Searches the keys that have the same head as the one at {@code first}. */
  private int compareFrom(int first, Key target) {
    int low = first;
    int high = keys.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (heads[middle] != heads[first] || target.isBefore(keys[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private static int bitLength(long unsigned) {
    return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
  }
}

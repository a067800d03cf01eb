package dev.varve.internal.entry;

import java.util.Collections;
import java.util.List;

/** A set of keys, as ranges in order of which none touches the next. Immutable. */
public record KeyRanges(List<KeyRange> inOrder) {
  public static KeyRanges of(List<KeyRange> ranges) {
    return new KeyRanges(KeyRange.union(ranges));
  }

  public int size() {
    return inOrder.size();
  }

  public KeyRange get(int index) {
    return inOrder.get(index);
  }

  /** The position of the first range that ends after a key; the size if none does. */
  public int firstEndingAfter(Key key) {
    int found =
        Collections.binarySearch(
            inOrder, new KeyRange(key, key), (a, b) -> a.limit().compareTo(b.limit()));
    return found >= 0 ? found + 1 : ~found;
  }

  public boolean contains(Key key) {
    int index = firstEndingAfter(key);
    return index < size() && get(index).contains(key);
  }

  public boolean overlaps(KeyRange range) {
    int index = firstEndingAfter(range.start());
    return index < size() && get(index).overlaps(range);
  }
}

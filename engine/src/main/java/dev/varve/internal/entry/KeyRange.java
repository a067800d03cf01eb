package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The keys from {@code start}, inclusive, to {@code limit}, exclusive. */
public record KeyRange(Key start, Key limit) {
  public static final KeyRange ALL = new KeyRange(Key.START, Key.END);

  /** A bound can be the successor of the longest key. */
  public static final int MAX_BOUND_BYTES = Limits.MAX_KEY_BYTES + 1;

  /** The range with a limit as {@link #storedLimit} gives it. */
  public static KeyRange stored(byte[] start, byte[] limit) {
    return new KeyRange(Key.of(start), limit.length == 0 ? Key.END : Key.of(limit));
  }

  /** Turns a bound of any length into one that divides the legal keys in the same place. */
  public static Key bound(byte[] bytes) {
    return bytes.length <= Limits.MAX_KEY_BYTES
        ? Key.of(bytes)
        : Key.of(Arrays.copyOf(bytes, Limits.MAX_KEY_BYTES)).increment();
  }

  /** The same keys as ranges in order, none of which touches the next. */
  public static List<KeyRange> union(List<KeyRange> ranges) {
    List<KeyRange> joined = new ArrayList<>();
    List<KeyRange> sorted = new ArrayList<>(ranges);
    sorted.sort(Comparator.comparing(KeyRange::start));
    for (KeyRange range : sorted) {
      boolean touches = !joined.isEmpty() && !joined.getLast().limit.isBefore(range.start);
      joined.add(touches ? joined.removeLast().span(range) : range);
    }
    return joined;
  }

  public boolean isEmpty() {
    return !start.isBefore(limit);
  }

  public boolean hasStart() {
    return start.length() > 0;
  }

  public boolean hasLimit() {
    return !limit.equals(Key.END);
  }

  /** Whether its start is its only key. */
  public boolean isOneKey() {
    int length = start.length();
    return limit.length() == length + 1
        && limit.array()[length] == 0
        && start.sharedPrefix(limit) == length;
  }

  public boolean contains(Key key) {
    return !key.isBefore(start) && key.isBefore(limit);
  }

  public boolean overlaps(KeyRange other) {
    return Key.max(start, other.start).isBefore(Key.min(limit, other.limit));
  }

  /** The least range that holds this and another. */
  public KeyRange span(KeyRange other) {
    return new KeyRange(Key.min(start, other.start), Key.max(limit, other.limit));
  }

  /** The keys in both this and another range, which may be none. */
  public KeyRange intersection(KeyRange other) {
    return new KeyRange(Key.max(start, other.start), Key.min(limit, other.limit));
  }

  /**
   * The limit as files store it. No stored range is empty, so an empty array can mean "no limit".
   */
  public byte[] storedLimit() {
    return hasLimit() ? limit.toBytes() : new byte[0];
  }

  /** Whether every key of the range has the same first {@code length} bytes. */
  public boolean sharesPrefix(int length) {
    int shared = start.sharedPrefix(limit);
    if (start.length() < length || shared >= length) {
      return start.length() >= length;
    }
    // The limit may still be the first key after the prefix: one step up, past any 0xff bytes.
    byte[] first = start.array();
    for (int i = shared + 1; i < length; i++) {
      if (first[i] != (byte) 0xff) {
        return false;
      }
    }
    return limit.length() == shared + 1 && limit.array()[shared] == (byte) (first[shared] + 1);
  }
}

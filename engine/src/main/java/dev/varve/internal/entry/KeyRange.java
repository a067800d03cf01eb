package dev.varve.internal.entry;

import java.util.Arrays;

/** The keys from {@code start}, inclusive, to {@code limit}, exclusive. */
public record KeyRange(Key start, Key limit) {
  public static final KeyRange ALL = new KeyRange(Key.START, Key.END);

  /** Turns a bound of any length into one that divides the legal keys in the same place. */
  public static Key bound(byte[] bytes) {
    return bytes.length <= Limits.MAX_KEY_BYTES
        ? Key.of(bytes)
        : Key.of(Arrays.copyOf(bytes, Limits.MAX_KEY_BYTES)).increment();
  }

  public boolean isEmpty() {
    return !start.isBefore(limit);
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
}

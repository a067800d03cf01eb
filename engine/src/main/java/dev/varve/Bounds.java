package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import java.util.Arrays;

/** The one kind of {@link Range}. */
record Bounds(KeyRange keys) implements Range {
  static final Bounds ALL = new Bounds(KeyRange.ALL);

  static KeyRange of(Range range) {
    return ((Bounds) requireNonNull(range, "range")).keys;
  }

  static Bounds startingWith(byte[] prefix) {
    int length = prefix.length;
    while (length > 0 && prefix[length - 1] == (byte) 0xff) {
      length--;
    }
    if (length == 0) {
      return new Bounds(new KeyRange(KeyRange.bound(prefix), Key.END));
    }
    byte[] limit = Arrays.copyOf(prefix, length);
    limit[length - 1]++;
    return new Bounds(new KeyRange(KeyRange.bound(prefix), KeyRange.bound(limit)));
  }

  @Override
  public boolean contains(byte[] key) {
    return keys.contains(KeyRange.bound(key));
  }

  @Override
  public Range intersect(Range other) {
    return new Bounds(keys.intersection(of(other)));
  }

  @Override
  public String toString() {
    return "Range["
        + keys.start()
        + ", "
        + (keys.limit().equals(Key.END) ? "end" : keys.limit())
        + ")";
  }
}

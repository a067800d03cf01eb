package dev.varve;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import java.util.Arrays;

/**
 * A span of keys. Immutable, thread-safe, and equal by its bounds, which may have any length. An
 * inverted range is empty.
 *
 * <p>The methods copy their arguments, and throw only {@code NullPointerException} for a null
 * argument.
 */
public sealed interface Range permits Bounds {
  /** Every key. */
  static Range all() {
    return Bounds.ALL;
  }

  /** The keys that start with {@code prefix}. */
  static Range prefix(byte[] prefix) {
    return Bounds.startingWith(prefix);
  }

  /** The keys at or after {@code inclusive}. */
  static Range from(byte[] inclusive) {
    return new Bounds(new KeyRange(KeyRange.bound(inclusive), Key.END));
  }

  /** The keys after {@code exclusive}. */
  static Range after(byte[] exclusive) {
    return from(Arrays.copyOf(exclusive, exclusive.length + 1));
  }

  /** The keys before {@code exclusive}. */
  static Range until(byte[] exclusive) {
    return new Bounds(new KeyRange(Key.START, KeyRange.bound(exclusive)));
  }

  /** The keys at or after {@code inclusive} and before {@code exclusive}. */
  static Range between(byte[] inclusive, byte[] exclusive) {
    return new Bounds(new KeyRange(KeyRange.bound(inclusive), KeyRange.bound(exclusive)));
  }

  /** The keys from one to another, both included. */
  static Range through(byte[] first, byte[] last) {
    return between(first, Arrays.copyOf(last, last.length + 1));
  }

  /** Whether a key lies in the range. */
  boolean contains(byte[] key);

  /** The keys that lie in both this range and the other, which may be none. */
  Range intersect(Range other);
}

package dev.varve.streams;

import dev.varve.Range;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A span of keys of any length.
 *
 * @param from the first key in it
 * @param until the first key after it, or null if it has no end
 */
@SuppressWarnings("ArrayRecordComponent") // Spans are never compared.
record Span(byte[] from, byte @Nullable [] until) {
  static final Span ALL = new Span(new byte[0], null);

  static Span startingWith(byte[] prefix) {
    int last = prefix.length - 1;
    while (last >= 0 && prefix[last] == -1) {
      last--;
    }
    if (last < 0) {
      return new Span(prefix, null);
    }
    byte[] until = Arrays.copyOf(prefix, last + 1);
    until[last]++;
    return new Span(prefix, until);
  }

  /** The least key that is greater. */
  static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  boolean contains(byte[] key) {
    return Arrays.compareUnsigned(key, from) >= 0
        && (until == null || Arrays.compareUnsigned(key, until) < 0);
  }

  Range range() {
    return until == null ? Range.from(from) : Range.between(from, until);
  }
}

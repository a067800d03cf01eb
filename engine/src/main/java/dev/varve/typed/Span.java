package dev.varve.typed;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.keys.KeyBuilder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of encoded keys, and the direction in which it is walked. Unlike a {@link Range} it
 * knows its bounds, as a sub-map must. "Start" and "end" go by the direction, "low" and "high" not.
 */
record Span(@Nullable Bound low, @Nullable Bound high, boolean isDescending) {
  static final Span ALL = new Span(null, null, false);

  @SuppressWarnings("ArrayRecordComponent")
  record Bound(byte[] key, boolean isInclusive) {}

  Span reversed() {
    return new Span(low, high, !isDescending);
  }

  boolean isAll() {
    return low == null && high == null;
  }

  boolean contains(byte[] key) {
    return admits(new Bound(key, true));
  }

  /** Whether a bound leaves out all that this span does. */
  boolean admits(Bound bound) {
    return isWithin(bound, low, 1) && isWithin(bound, high, -1);
  }

  /** The part from a bound on, in the direction of the walk. */
  Span startingAt(Bound bound) {
    return isDescending ? below(bound) : above(bound);
  }

  Span endingAt(Bound bound) {
    return isDescending ? above(bound) : below(bound);
  }

  Span above(Bound bound) {
    return isWithin(bound, low, 1) ? new Span(bound, high, isDescending) : this;
  }

  Span below(Bound bound) {
    return isWithin(bound, high, -1) ? new Span(low, bound, isDescending) : this;
  }

  Range range() {
    byte[] start = low == null ? new byte[0] : low.isInclusive ? low.key : successor(low.key);
    return high == null
        ? Range.from(start)
        : Range.between(start, high.isInclusive ? successor(high.key) : high.key);
  }

  boolean step(Cursor cursor) {
    return isDescending ? cursor.previous() : cursor.next();
  }

  /** Bytes that differ for different spans. */
  byte[] fingerprint() {
    KeyBuilder fields = KeyBuilder.start().addBoolean(isDescending);
    for (Bound bound : Arrays.asList(low, high)) {
      fields.addBoolean(bound != null);
      if (bound != null) {
        fields.addBoolean(bound.isInclusive).addBytes(bound.key);
      }
    }
    return fields.build();
  }

  /** {@code side} is 1 if the inside is above the limit, and -1 if it is below. */
  private static boolean isWithin(Bound bound, @Nullable Bound limit, int side) {
    if (limit == null) {
      return true;
    }
    int order = side * Integer.signum(Arrays.compareUnsigned(bound.key, limit.key));
    return order > 0 || (order == 0 && (limit.isInclusive || !bound.isInclusive));
  }

  private static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }
}

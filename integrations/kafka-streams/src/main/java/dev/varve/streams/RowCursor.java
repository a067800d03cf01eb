package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.View;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Walks the rows of a span in one direction, with long keys in their place among the rest. */
final class RowCursor implements AutoCloseable {
  private final Span span;
  private final boolean forward;
  private final Cursor shortRows;
  private final @Nullable LongKeyCursor longRows;

  /** The key that each of the two is on, or null once it has ended. */
  private byte @Nullable [] shortKey;

  private byte @Nullable [] longKey;
  private boolean hasStarted;
  private boolean isOnLongKey;

  RowCursor(View shortKeys, @Nullable View longKeys, Span span, boolean forward) {
    this.span = span;
    this.forward = forward;
    shortRows = shortKeys.cursor(span.range());
    try {
      longRows = longKeys == null ? null : new LongKeyCursor(longKeys, span, forward);
    } catch (RuntimeException e) {
      shortRows.close();
      throw e;
    }
  }

  /** Moves to the next row, and returns its key. After null it must not be called again. */
  byte @Nullable [] next() {
    if (isOnLongKey) {
      longKey = requireNonNull(longRows).next();
    } else {
      shortKey = (forward ? shortRows.next() : shortRows.previous()) ? shortRows.key() : null;
      if (!hasStarted && longRows != null) {
        longKey = longRows.seek(forward ? span.from() : span.until());
      }
      hasStarted = true;
    }
    return nearer();
  }

  /**
   * Moves on to the first row at or after a bound or, going backward, to the last before it.
   * Returns its key, or null.
   */
  byte @Nullable [] skipTo(byte[] bound) {
    boolean isOnRow =
        forward
            ? shortRows.seek(bound)
            : shortRows.seekFloor(bound)
                && (!Arrays.equals(shortRows.key(), bound) || shortRows.previous());
    shortKey = isOnRow ? shortRows.key() : null;
    longKey = longRows == null ? null : longRows.seek(bound);
    hasStarted = true;
    return nearer();
  }

  byte[] value() {
    return isOnLongKey ? requireNonNull(longRows).value() : shortRows.value();
  }

  @Override
  public void close() {
    shortRows.close();
    if (longRows != null) {
      longRows.close();
    }
  }

  private byte @Nullable [] nearer() {
    isOnLongKey =
        longKey != null
            && (shortKey == null || (Arrays.compareUnsigned(longKey, shortKey) < 0) == forward);
    return isOnLongKey ? longKey : shortKey;
  }
}

package dev.varve.typed;

import dev.varve.Cursor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Walks a span in short bursts. It closes its cursor after each, and so holds only heap in between.
 * Bursts grow, so that a short walk reads little and a long one seldom seeks.
 */
final class RowIterator<T> implements Iterator<T> {

  private static final byte[] UNREAD = {};
  private static final int FIRST_ROWS = 12;
  private static final int GROWTH = 3;
  private static final int MAX_ROWS = 1024;
  private static final int MAX_BYTES = 256 << 10;

  private final MapSlice<?, ?> slice;
  private final boolean readsValues;
  private final BiFunction<byte[], byte[], T> element;

  /** Keys and values in turn. */
  private final Deque<byte[]> burst = new ArrayDeque<>(2 * FIRST_ROWS);

  private int burstRows = FIRST_ROWS;

  /** Null once the end has been read. */
  private @Nullable Span rest;

  private byte @Nullable [] lastKey;

  RowIterator(MapSlice<?, ?> slice, boolean readsValues, BiFunction<byte[], byte[], T> element) {
    this.slice = slice;
    this.readsValues = readsValues;
    this.element = element;
    rest = slice.span();
  }

  @Override
  public boolean hasNext() {
    if (burst.isEmpty() && rest != null) {
      read(rest);
    }
    return !burst.isEmpty();
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    lastKey = burst.removeFirst();
    return element.apply(lastKey, burst.removeFirst());
  }

  @Override
  public void remove() {
    if (lastKey == null) {
      throw new IllegalStateException("The iterator is on no row");
    }
    var _ = slice.put(lastKey, null, null);
    lastKey = null;
  }

  /** A read that fails keeps no rows, so that a retry repeats none. */
  private void read(Span span) {
    try (Cursor cursor = slice.view().cursor(span.range())) {
      byte[] key = UNREAD;
      for (long bytes = 0; burst.size() < 2 * burstRows && bytes < MAX_BYTES; ) {
        if (!span.step(cursor)) {
          rest = null;
          return;
        }
        key = cursor.key();
        burst.addLast(key);
        burst.addLast(readsValues ? cursor.value() : UNREAD);
        bytes += (long) key.length + burst.getLast().length;
      }
      rest = span.startingAt(new Span.Bound(key, false));
      burstRows = Math.min(MAX_ROWS, GROWTH * burstRows);
    } catch (Throwable e) {
      burst.clear();
      throw e;
    }
  }
}

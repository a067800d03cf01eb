package dev.varve.flink;

import dev.varve.Cursor;
import dev.varve.Range;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Walks a range of a table in bursts, and holds no cursor in between: Flink never closes the
 * iterator of a map state. Bursts have the size of RocksDB's, so a job that writes to a map while
 * it walks it sees the same.
 */
final class RowWalk<T> implements Iterator<T> {
  private static final int BURST_ROWS = 128;

  private final StateTable table;
  private final Range range;
  private final BiFunction<byte[], byte[], T> element;

  /** Whole keys and values in turn. */
  private final Deque<byte[]> burst = new ArrayDeque<>();

  /** Null once the end has been read. */
  private @Nullable Range rest;

  private byte @Nullable [] current;

  RowWalk(StateTable table, Range range, BiFunction<byte[], byte[], T> element) {
    this.table = table;
    this.range = range;
    this.element = element;
    rest = range;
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
    current = burst.removeFirst();
    return element.apply(current, burst.removeFirst());
  }

  @Override
  public void remove() {
    if (current == null) {
      throw new IllegalStateException("The iterator is on no entry");
    }
    table.delete(current);
    current = null;
  }

  private void read(Range unread) {
    try (Cursor rows = table.rows.cursor(unread)) {
      byte[] stored = {};
      while (rows.next()) {
        if (burst.size() == 2 * BURST_ROWS) {
          rest = range.intersect(Range.after(stored));
          return;
        }
        stored = rows.key();
        byte[] key = table.wholeKey(stored);
        if (key != null) {
          Collections.addAll(burst, key, rows.value());
        }
      }
      rest = null;
    }
  }
}

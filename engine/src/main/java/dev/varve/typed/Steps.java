package dev.varve.typed;

import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.Transaction;
import dev.varve.View;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does work on any number of rows as a series of small transactions, and so in bounded memory. */
final class Steps {
  /** A few milliseconds of work, so that a step seldom conflicts and holds others up little. */
  static final int MAX_ROWS = 1024;

  static final long MAX_BYTES = 256 << 10;

  interface Step {
    /** Returns the key that the next step starts from, or null if this was the last. */
    byte @Nullable [] run(Transaction transaction, byte[] from, int maxRows);
  }

  private Steps() {}

  /** A step that conflicts runs again with half the rows: those that expire wait for no turn. */
  static void run(Scope scope, Step step) {
    for (byte[] next = {}; next != null; ) {
      byte[] from = next;
      AtomicInteger maxRows = new AtomicInteger(MAX_ROWS);
      next =
          scope.<byte @Nullable []>write(
              it -> step.run(it, from, maxRows.getAndUpdate(n -> Math.ceilDiv(n, 2))));
    }
  }

  /** Visits the first rows of a range. Returns the key of the next, or null if there is none. */
  static byte @Nullable [] visit(View view, Range range, int maxRows, Consumer<Entry> visitor) {
    return view.scan(
        range,
        stream -> {
          Iterator<Entry> rows = stream.iterator();
          for (long count = 0, bytes = 0;
              count < maxRows && bytes < MAX_BYTES && rows.hasNext();
              count++) {
            Entry row = rows.next();
            visitor.accept(row);
            bytes += (long) row.key().length + row.value().length;
          }
          return rows.hasNext() ? rows.next().key() : null;
        });
  }
}

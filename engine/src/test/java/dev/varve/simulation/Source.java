package dev.varve.simulation;

import dev.varve.View;
import java.util.NavigableMap;

/**
 * Something to read from, beside what it must show.
 *
 * @param transaction the one that it belongs to, or null
 */
record Source(
    String name,
    String keyspace,
    View view,
    Contents contents,
    long now,
    ModelledTransaction transaction) {
  NavigableMap<String, Row> rows(Span span) {
    return contents.rows(keyspace, span, now);
  }

  /** Notes what a call has passed. If the call failed, it may have passed any part of that. */
  void noteRead(Span span, boolean succeeded) {
    if (transaction != null) {
      transaction.noteRead(this, span, succeeded);
    }
  }
}

package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Cursor;
import dev.varve.internal.entry.Expiry;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.StringJoiner;

/** An open cursor beside the rows that it must show. */
final class ModelledCursor implements AutoCloseable {
  private enum Position {
    NEW,
    ON_ROW,
    PAST_END,
    BEFORE_START,
    /** A call failed, so the next must be a seek. */
    LOST
  }

  final Source source;
  private final ModelledStore subject;
  private final Span span;
  private final Cursor cursor;
  private final NavigableMap<String, Row> rows;
  private Position position = Position.NEW;
  private String key;
  private long viewNumber;

  ModelledCursor(ModelledStore subject, Source source, Span span) {
    this.subject = subject;
    this.source = source;
    this.span = span;
    cursor = source.view().cursor(span.toRange());
    rows = source.rows(span);
  }

  /** Makes a few moves, mostly in one direction, and describes them. */
  String wander(Inputs inputs) {
    subject.note(
        position == Position.ON_ROW && viewNumber != subject.engine().views.current().number(),
        Event.CURSOR_CARRIED_TO_NEW_VIEW);
    StringJoiner moves = new StringJoiner(" ");
    boolean forward = inputs.chance(0.5);
    for (int left = 1 + inputs.below(20); left > 0; left--) {
      forward ^= inputs.chance(0.2);
      boolean direction = forward;
      if (!attempt(() -> moves.add(move(inputs, direction)))) {
        moves.add("failed");
      }
    }
    viewNumber = subject.engine().views.current().number();
    return moves.toString();
  }

  /** Moves by one row. Returns its key, or null if there is none or the move failed. */
  String step(boolean forward) {
    return attempt(() -> advance(forward)) ? key : null;
  }

  /** For a cursor whose transaction has ended, or whose keyspace has been dropped. */
  void assertEnded() {
    assertThatThrownBy(() -> cursor.seek(new byte[0])).isInstanceOf(IllegalStateException.class);
  }

  @Override
  public void close() {
    cursor.close();
  }

  private boolean attempt(Runnable move) {
    boolean succeeded = subject.read(move);
    if (!succeeded) {
      position = Position.LOST;
      source.noteRead(span, false);
    }
    return succeeded;
  }

  private String move(Inputs inputs, boolean forward) {
    if (position == Position.LOST || inputs.chance(0.15)) {
      String target = inputs.key();
      byte[] bytes = Text.bytes(target);
      arrive(
          forward ? cursor.seek(bytes) : cursor.seekFloor(bytes),
          forward ? new Span(target, null) : new Span(null, Span.successor(target)),
          forward);
      return (forward ? "seek" : "seekFloor") + Text.show(target);
    }
    if (position == Position.ON_ROW && inputs.chance(0.3)) {
      checkExpiry();
      Readers.requireSame(Text.of(cursor.value()), rows.get(key).value(), "The value of", key);
      return "value";
    }
    advance(forward);
    return forward ? "next" : "previous";
  }

  private void advance(boolean forward) {
    arrive(forward ? cursor.next() : cursor.previous(), ahead(forward), forward);
  }

  /** The keys that a step can reach. */
  private Span ahead(boolean forward) {
    if (position == Position.ON_ROW) {
      return forward ? new Span(Span.successor(key), null) : new Span(null, key);
    }
    boolean isAtEnd = position == (forward ? Position.PAST_END : Position.BEFORE_START);
    return isAtEnd ? new Span("", "") : Span.ALL;
  }

  private void arrive(boolean onRow, Span searched, boolean forward) {
    String found = onRow ? Text.of(cursor.key()) : null;
    SortedMap<String, Row> candidates = searched.of(rows);
    String expected =
        candidates.isEmpty() ? null : forward ? candidates.firstKey() : candidates.lastKey();
    Readers.requireSame(found, expected, "The move from", key);
    Span reach = forward ? new Span(null, Span.successor(found)) : new Span(found, null);
    source.noteRead(searched.intersection(reach).intersection(span), true);
    key = found;
    position = onRow ? Position.ON_ROW : forward ? Position.PAST_END : Position.BEFORE_START;
    if (onRow) {
      checkExpiry();
    }
  }

  private void checkExpiry() {
    long found = cursor.expiresAt().map(Instant::toEpochMilli).orElse(Expiry.NEVER);
    Readers.requireSame(
        Long.toString(found), Long.toString(rows.get(key).expiresAt()), "The expiry of", key);
  }
}

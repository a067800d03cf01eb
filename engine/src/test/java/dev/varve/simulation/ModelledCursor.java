package dev.varve.simulation;

import dev.varve.Cursor;
import java.util.Map;
import java.util.NavigableMap;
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

  private final ModelledStore subject;
  private final Cursor cursor;
  private final NavigableMap<String, String> rows;
  private Position position = Position.NEW;
  private String key;
  private long viewNumber;

  ModelledCursor(ModelledStore subject, Cursor cursor, NavigableMap<String, String> rows) {
    this.subject = subject;
    this.cursor = cursor;
    this.rows = rows;
  }

  /** Makes a few moves, mostly in one direction, and describes them. */
  String wander(Inputs inputs) {
    subject.note(
        position == Position.ON_ROW && viewNumber != subject.state().views().current().number(),
        Event.CURSOR_CARRIED_TO_NEW_VIEW);
    StringJoiner moves = new StringJoiner(" ");
    boolean forward = inputs.chance(0.5);
    for (int left = 1 + inputs.below(20); left > 0; left--) {
      forward ^= inputs.chance(0.2);
      boolean direction = forward;
      if (!subject.read(() -> moves.add(move(inputs, direction)))) {
        position = Position.LOST;
        moves.add("failed");
      }
    }
    viewNumber = subject.state().views().current().number();
    return moves.toString();
  }

  @Override
  public void close() {
    cursor.close();
  }

  private String move(Inputs inputs, boolean forward) {
    if (position == Position.LOST || inputs.chance(0.15)) {
      String target = inputs.key();
      byte[] bytes = Text.bytes(target);
      arrive(
          forward ? cursor.seek(bytes) : cursor.seekFloor(bytes),
          forward ? rows.ceilingEntry(target) : rows.floorEntry(target),
          forward);
      return (forward ? "seek" : "seekFloor") + Text.show(target);
    }
    if (position == Position.ON_ROW && inputs.chance(0.3)) {
      Readers.requireSame(Text.of(cursor.value()), rows.get(key), "The value of", key);
      return "value";
    }
    arrive(forward ? cursor.next() : cursor.previous(), neighbour(forward), forward);
    return forward ? "next" : "previous";
  }

  private Map.Entry<String, String> neighbour(boolean forward) {
    if (position == Position.ON_ROW) {
      return forward ? rows.higherEntry(key) : rows.lowerEntry(key);
    }
    if (position == (forward ? Position.PAST_END : Position.BEFORE_START)) {
      return null;
    }
    return forward ? rows.firstEntry() : rows.lastEntry();
  }

  private void arrive(boolean onRow, Map.Entry<String, String> expected, boolean forward) {
    String found = onRow ? Text.of(cursor.key()) : null;
    Readers.requireSame(found, expected == null ? null : expected.getKey(), "The move from", key);
    key = found;
    position = onRow ? Position.ON_ROW : forward ? Position.PAST_END : Position.BEFORE_START;
  }
}

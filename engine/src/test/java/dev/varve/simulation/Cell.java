package dev.varve.simulation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that counts of the writes to one key. Nothing is ever folded or reclaimed.
 *
 * @param base the last put, or null
 * @param operands those since, oldest first
 */
record Cell(Row base, List<Row> operands) {
  static final Cell EMPTY = new Cell(null, List.of());

  static Cell of(Row row) {
    return new Cell(row, List.of());
  }

  Cell with(Row operand) {
    return new Cell(base, Stream.concat(operands.stream(), Stream.of(operand)).toList());
  }

  /**
   * The row at a time, or null. It lasts as long as the last of its parts, but for leading ones
   * that cancel out and expire together: they are as if they had never been written.
   */
  Row at(long now) {
    Row row = base != null && base.isLiveAt(now) ? base : null;
    String value = Row.valueOf(row);
    long earliest = row == null ? Long.MAX_VALUE : row.expiresAt();
    long latest = row == null ? Long.MIN_VALUE : row.expiresAt();
    for (Row operand : operands) {
      if (operand.isLiveAt(now)) {
        value = TapeMerger.apply(value, operand.value());
        earliest = Math.min(earliest, operand.expiresAt());
        latest = Math.max(latest, operand.expiresAt());
        if (value == null && earliest == latest) {
          earliest = Long.MAX_VALUE;
          latest = Long.MIN_VALUE;
        }
      }
    }
    return value == null ? null : new Row(value, latest);
  }

  boolean changesBetween(long earlier, long later) {
    return Stream.concat(Stream.ofNullable(base), operands.stream())
        .anyMatch(part -> part.isLiveAt(earlier) && !part.isLiveAt(later));
  }

  /** The values, null among them, that it may have at a time if the store has seen a later one. */
  Set<String> possibleValues(long now, long latestSeen) {
    Set<String> values = new HashSet<>();
    for (long time : List.of(now, latestSeen)) {
      values.add(base != null && base.isLiveAt(time) ? base.value() : null);
    }
    for (Row operand : operands) {
      if (operand.isLiveAt(now)) {
        List<String> before = new ArrayList<>(values);
        if (operand.isLiveAt(latestSeen)) {
          values.clear();
        }
        before.forEach(value -> values.add(TapeMerger.apply(value, operand.value())));
      }
    }
    return values;
  }

  @Override
  public String toString() {
    return base + (operands.isEmpty() ? "" : " with " + operands);
  }
}

package dev.varve.simulation;

import dev.varve.Range;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A range of keys, as the store and the model each take it. A null bound is no bound. */
record Span(String start, String limit) {
  static final Span ALL = new Span(null, null);

  Range toRange() {
    if (limit == null) {
      return start == null ? Range.all() : Range.from(Text.bytes(start));
    }
    return start == null
        ? Range.until(Text.bytes(limit))
        : Range.between(Text.bytes(start), Text.bytes(limit));
  }

  /** A copy of the rows in the range. */
  NavigableMap<String, String> select(NavigableMap<String, String> rows) {
    NavigableMap<String, String> selected = new TreeMap<>(rows);
    if (start != null) {
      selected.headMap(start).clear();
    }
    if (limit != null) {
      selected.tailMap(limit).clear();
    }
    return selected;
  }

  @Override
  public String toString() {
    return "[" + Text.show(start) + ", " + Text.show(limit) + ")";
  }
}

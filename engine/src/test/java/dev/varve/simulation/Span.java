package dev.varve.simulation;

import dev.varve.Range;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Stream;

/** A range of keys, as the store and the model each take it. A null bound is no bound. */
record Span(String start, String limit) {
  static final Span ALL = new Span(null, null);

  static Span only(String key) {
    return new Span(key, successor(key));
  }

  static String successor(String key) {
    return key == null ? null : key + "\0";
  }

  Range toRange() {
    if (limit == null) {
      return start == null ? Range.all() : Range.from(Text.bytes(start));
    }
    return start == null
        ? Range.until(Text.bytes(limit))
        : Range.between(Text.bytes(start), Text.bytes(limit));
  }

  boolean isEmpty() {
    return limit != null && first().compareTo(limit) >= 0;
  }

  Span intersection(Span other) {
    return new Span(
        Collections.max(List.of(first(), other.first())),
        Stream.of(limit, other.limit).filter(Objects::nonNull).min(String::compareTo).orElse(null));
  }

  /** A view of the part of a map that lies in the range. */
  <T> SortedMap<String, T> of(NavigableMap<String, T> map) {
    return limit == null ? map.tailMap(first()) : map.subMap(isEmpty() ? limit : first(), limit);
  }

  @Override
  public String toString() {
    return "[" + Text.show(start) + ", " + Text.show(limit) + ")";
  }

  private String first() {
    return start == null ? "" : start;
  }
}

package dev.varve.simulation;

import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.Store;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The cells of all keyspaces after some write. Immutable. An empty keyspace has no entry. */
record Contents(Map<String, NavigableMap<String, Cell>> keyspaces) {
  static final Contents EMPTY = new Contents(Map.of());

  Contents {
    keyspaces = new TreeMap<>(keyspaces);
    keyspaces.values().removeIf(Map::isEmpty);
  }

  static Contents readFrom(Store store) {
    Map<String, NavigableMap<String, Cell>> found = new TreeMap<>();
    for (String name : store.keyspaceNames()) {
      NavigableMap<String, Cell> cells = new TreeMap<>();
      for (Entry entry : store.keyspace(name).scan(Range.all(), Stream::toList)) {
        cells.put(Text.of(entry.key()), Cell.of(Row.of(entry)));
      }
      found.put(name, cells);
    }
    return new Contents(found);
  }

  NavigableMap<String, Cell> cells(String keyspace) {
    return keyspaces.getOrDefault(keyspace, Collections.emptyNavigableMap());
  }

  NavigableMap<String, Row> rows(String keyspace, Span span, long now) {
    NavigableMap<String, Row> rows = new TreeMap<>();
    span.of(cells(keyspace)).forEach((key, cell) -> rows.compute(key, (_, _) -> cell.at(now)));
    return rows;
  }

  /** What {@link #readFrom} must find at a time. */
  Contents at(long now) {
    Map<String, NavigableMap<String, Cell>> visible = new TreeMap<>();
    for (String name : keyspaces.keySet()) {
      NavigableMap<String, Cell> cells = new TreeMap<>();
      rows(name, Span.ALL, now).forEach((key, row) -> cells.put(key, Cell.of(row)));
      visible.put(name, cells);
    }
    return new Contents(visible);
  }

  Contents after(List<Write> batch) {
    Map<String, NavigableMap<String, Cell>> changed = new TreeMap<>(keyspaces);
    batch.stream()
        .map(Write::keyspace)
        .distinct()
        .forEach(name -> changed.put(name, new TreeMap<>(cells(name))));
    batch.forEach(write -> write.applyTo(changed.get(write.keyspace())));
    return new Contents(changed);
  }

  Contents without(String keyspace) {
    return after(List.of(new Write.DeleteRange(keyspace, Span.ALL)));
  }

  /** The first few cells in which this differs from what was expected. */
  List<String> differencesFrom(Contents expected) {
    List<String> differences = new ArrayList<>();
    for (String name : union(keyspaces.keySet(), expected.keyspaces.keySet())) {
      for (String key : union(cells(name).keySet(), expected.cells(name).keySet())) {
        Cell found = cells(name).get(key);
        Cell wanted = expected.cells(name).get(key);
        if (!Objects.equals(found, wanted) && differences.size() < 5) {
          differences.add("%s %s has %s, not %s".formatted(name, Text.show(key), found, wanted));
        }
      }
    }
    return differences;
  }

  static SortedSet<String> union(Set<String> some, Set<String> others) {
    SortedSet<String> all = new TreeSet<>(some);
    all.addAll(others);
    return all;
  }
}

package dev.varve.simulation;

import dev.varve.Cursor;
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

/** The rows of all keyspaces at one point in time. Immutable. An empty keyspace has no entry. */
record Contents(Map<String, NavigableMap<String, String>> keyspaces) {
  static final Contents EMPTY = new Contents(Map.of());

  static Contents readFrom(Store store) {
    Map<String, NavigableMap<String, String>> found = new TreeMap<>();
    for (String name : store.keyspaceNames()) {
      NavigableMap<String, String> rows = new TreeMap<>();
      try (Cursor cursor = store.keyspace(name).cursor(Range.all())) {
        while (cursor.next()) {
          rows.put(Text.of(cursor.key()), Text.of(cursor.value()));
        }
      }
      found.put(name, rows);
    }
    found.values().removeIf(Map::isEmpty);
    return new Contents(found);
  }

  NavigableMap<String, String> rows(String keyspace) {
    return keyspaces.getOrDefault(keyspace, Collections.emptyNavigableMap());
  }

  Contents after(List<Write> batch) {
    Map<String, NavigableMap<String, String>> changed = new TreeMap<>(keyspaces);
    batch.stream()
        .map(Write::keyspace)
        .distinct()
        .forEach(name -> changed.put(name, new TreeMap<>(rows(name))));
    batch.forEach(write -> write.applyTo(changed.get(write.keyspace())));
    changed.values().removeIf(Map::isEmpty);
    return new Contents(changed);
  }

  /** The first few rows in which this differs from what was expected. */
  List<String> differencesFrom(Contents expected) {
    List<String> differences = new ArrayList<>();
    for (String name : union(keyspaces.keySet(), expected.keyspaces.keySet())) {
      for (String key : union(rows(name).keySet(), expected.rows(name).keySet())) {
        String found = rows(name).get(key);
        String wanted = expected.rows(name).get(key);
        if (!Objects.equals(found, wanted) && differences.size() < 5) {
          differences.add(
              "%s %s has %s, not %s"
                  .formatted(name, Text.show(key), Text.show(found), Text.show(wanted)));
        }
      }
    }
    return differences;
  }

  private static SortedSet<String> union(Set<String> some, Set<String> others) {
    SortedSet<String> all = new TreeSet<>(some);
    all.addAll(others);
    return all;
  }
}

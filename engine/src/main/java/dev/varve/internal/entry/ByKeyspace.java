package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An immutable map from keyspace id, whose look-up does not box. */
public final class ByKeyspace<T> {
  private final int[] ids;
  private final List<T> values;

  public ByKeyspace(SortedMap<Integer, T> map) {
    ids = map.keySet().stream().mapToInt(Integer::intValue).toArray();
    values = new ArrayList<>(map.values());
  }

  public static <T> ByKeyspace<T> empty() {
    return new ByKeyspace<>(new TreeMap<>());
  }

  public @Nullable T get(int id) {
    int index = Arrays.binarySearch(ids, id);
    return index < 0 ? null : values.get(index);
  }

  public ByKeyspace<T> with(int id, T value) {
    SortedMap<Integer, T> map = new TreeMap<>();
    for (int i = 0; i < ids.length; i++) {
      map.put(ids[i], values.get(i));
    }
    map.put(id, value);
    return new ByKeyspace<>(map);
  }

  public List<T> values() {
    return Collections.unmodifiableList(values);
  }
}

package dev.varve.typed;

import java.util.AbstractSet;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A set that is a view of a {@link StoreMap}. It counts its rows only when asked for its size. */
abstract class ViewSet<K, V, E> extends AbstractSet<E> {
  final StoreMap<K, V> map;
  final MapSlice<K, V> slice;

  ViewSet(StoreMap<K, V> map, MapSlice<K, V> slice) {
    this.map = map;
    this.slice = slice;
  }

  @Override
  public int size() {
    return map.size();
  }

  @Override
  public boolean isEmpty() {
    return map.isEmpty();
  }

  @Override
  public void clear() {
    map.clear();
  }

  @Override
  public boolean removeAll(Collection<?> elements) {
    boolean changed = false;
    for (Object element : elements) {
      changed |= remove(element);
    }
    return changed;
  }

  @Override
  public Object[] toArray() {
    return stream().toArray();
  }

  @Override
  public <T extends @Nullable Object> T[] toArray(T[] array) {
    return stream().toList().toArray(array);
  }
}

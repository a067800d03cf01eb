package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import java.util.AbstractMap;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Spliterator;
import java.util.function.Predicate;

/** The rows of a {@link StoreMap}. */
final class EntrySet<K, V> extends ViewSet<K, V, Map.Entry<K, V>> {
  EntrySet(StoreMap<K, V> map, MapSlice<K, V> slice) {
    super(map, slice);
  }

  @Override
  public Iterator<Map.Entry<K, V>> iterator() {
    Rows<K, V> rows = slice.rows();
    return new RowIterator<>(
        slice, /* readsValues= */ true, (key, value) -> new Row(rows.key(key), rows.value(value)));
  }

  @Override
  public Spliterator<Map.Entry<K, V>> spliterator() {
    return new RowSpliterator<>(iterator(), Spliterator.DISTINCT, null);
  }

  @Override
  public boolean contains(Object other) {
    if (!(other instanceof Map.Entry<?, ?> entry) || entry.getValue() == null) {
      return false;
    }
    V value = map.get(entry.getKey());
    return value != null && slice.rows().areEqual(value, entry.getValue());
  }

  @Override
  public boolean remove(Object other) {
    return other instanceof Map.Entry<?, ?> entry && map.remove(entry.getKey(), entry.getValue());
  }

  /** A row that has changed since it was tested stays. */
  @Override
  public boolean removeIf(Predicate<? super Map.Entry<K, V>> filter) {
    requireNonNull(filter, "filter");
    boolean changed = false;
    for (Map.Entry<K, V> entry : this) {
      changed |= filter.test(entry) && remove(entry);
    }
    return changed;
  }

  @Override
  public boolean retainAll(Collection<?> elements) {
    requireNonNull(elements, "elements");
    return removeIf(entry -> !elements.contains(entry));
  }

  @SuppressWarnings("serial") // Like the map, it cannot be serialized.
  private final class Row extends AbstractMap.SimpleEntry<K, V> {
    Row(K key, V value) {
      super(key, value);
    }

    @Override
    public V setValue(V value) {
      var _ = map.replace(getKey(), value);
      return super.setValue(value);
    }
  }
}

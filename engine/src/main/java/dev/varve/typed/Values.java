package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values of a {@link StoreMap}. A removal by value spares a row that has changed meanwhile. */
final class Values<K, V> extends AbstractCollection<V> {
  private final StoreMap<K, V> map;
  private final MapSlice<K, V> slice;

  Values(StoreMap<K, V> map, MapSlice<K, V> slice) {
    this.map = map;
    this.slice = slice;
  }

  @Override
  public Iterator<V> iterator() {
    return new RowIterator<>(
        slice, /* readsValues= */ true, (_, value) -> slice.rows().value(value));
  }

  @Override
  public Spliterator<V> spliterator() {
    return new RowSpliterator<>(iterator(), 0, null);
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
  public boolean contains(Object value) {
    return map.containsValue(value);
  }

  @Override
  public void clear() {
    map.clear();
  }

  @Override
  public boolean remove(@Nullable Object value) {
    return value != null
        && map.entrySet().stream()
            .filter(row -> slice.rows().areEqual(row.getValue(), value))
            .anyMatch(row -> map.remove(row.getKey(), value));
  }

  @Override
  public boolean removeIf(Predicate<? super V> filter) {
    requireNonNull(filter, "filter");
    return map.entrySet().removeIf(row -> filter.test(row.getValue()));
  }

  @Override
  public boolean removeAll(Collection<?> values) {
    return removeIf(values::contains);
  }

  @Override
  public boolean retainAll(Collection<?> values) {
    return removeIf(Predicate.not(values::contains));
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

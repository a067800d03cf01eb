package dev.varve.typed;

import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/** The keys of a {@link StoreMap}. A walk reads no values. */
final class KeySet<K, V> extends ViewSet<K, V, K> implements NavigableSet<K> {
  KeySet(StoreMap<K, V> map, MapSlice<K, V> slice) {
    super(map, slice);
  }

  @Override
  public Iterator<K> iterator() {
    return new RowIterator<>(slice, /* readsValues= */ false, (key, _) -> slice.rows().key(key));
  }

  @Override
  public Spliterator<K> spliterator() {
    return new RowSpliterator<>(iterator(), Spliterator.DISTINCT, comparator());
  }

  @Override
  public boolean contains(Object key) {
    return map.containsKey(key);
  }

  @Override
  public boolean remove(Object key) {
    return map.remove(key) != null;
  }

  @Override
  public Comparator<? super K> comparator() {
    return map.comparator();
  }

  @Override
  public NavigableSet<K> descendingSet() {
    return map.descendingKeySet();
  }

  @Override
  public Iterator<K> descendingIterator() {
    return descendingSet().iterator();
  }

  @Override
  public @Nullable K lower(K key) {
    return map.lowerKey(key);
  }

  @Override
  public @Nullable K floor(K key) {
    return map.floorKey(key);
  }

  @Override
  public @Nullable K ceiling(K key) {
    return map.ceilingKey(key);
  }

  @Override
  public @Nullable K higher(K key) {
    return map.higherKey(key);
  }

  @Override
  public K first() {
    return map.firstKey();
  }

  @Override
  public @Nullable K pollFirst() {
    Map.Entry<K, V> row = map.pollFirstEntry();
    return row == null ? null : row.getKey();
  }

  @Override
  public K last() {
    return map.lastKey();
  }

  @Override
  public @Nullable K pollLast() {
    Map.Entry<K, V> row = map.pollLastEntry();
    return row == null ? null : row.getKey();
  }

  @Override
  public NavigableSet<K> subSet(K from, boolean fromInclusive, K to, boolean toInclusive) {
    return map.subMap(from, fromInclusive, to, toInclusive).keySet();
  }

  @Override
  public NavigableSet<K> subSet(K from, K to) {
    return map.subMap(from, to).keySet();
  }

  @Override
  public NavigableSet<K> headSet(K to, boolean inclusive) {
    return map.headMap(to, inclusive).keySet();
  }

  @Override
  public NavigableSet<K> headSet(K to) {
    return map.headMap(to).keySet();
  }

  @Override
  public NavigableSet<K> tailSet(K from, boolean inclusive) {
    return map.tailMap(from, inclusive).keySet();
  }

  @Override
  public NavigableSet<K> tailSet(K from) {
    return map.tailMap(from).keySet();
  }
}

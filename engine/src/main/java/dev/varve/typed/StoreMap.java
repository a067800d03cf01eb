package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import dev.varve.Keyspace;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.error.StoreException;
import dev.varve.typed.Span.Bound;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A map in a {@link Store}, with keys and values of your own types. Thread-safe, and needs no
 * closing. Keys are in the order of their {@link Codec}, and are the same if their bytes are.
 *
 * {@snippet :
 * record Order(String customer, Instant placed, long cents) {}
 *
 * StoreMap<Long, Order> orders = StoreMap.open(store, "orders", Codec.longs(), Codec.tuple(Order.class));
 * Index<String, Long, Order> byCustomer = orders.index("customer", Codec.strings(), Order::customer);
 * orders.put(7L, new Order("ada", Instant.now(), 1250));
 * SequencedMap<Long, Order> hers = byCustomer.find("ada");
 * }
 *
 * <p>Each write of a row is one commit with its index entries, and has the store's durability.
 * Inside {@link Store#transact}, on that thread, reads and writes are the transaction's. A function
 * that is given to {@code compute} or {@code merge} runs again on a conflict. Bulk calls such as
 * {@code putAll} are several commits, unless they are inside a transaction.
 *
 * <p>{@code put} and {@code putAll} set a row's expiry anew. All other changes of a value keep it.
 *
 * <p>Iterators and streams need no closing, and hold nothing in the store. They are weakly
 * consistent: they give each row that stays in the map once and in order, and may or may not show a
 * write that is made meanwhile. For one point in time use {@link #in(Snapshot)}. A parallel stream
 * reads on one thread.
 *
 * <p>Keys and values are copied, and may not be null. Beside what {@link ConcurrentNavigableMap}
 * says, every method can throw what the reads and writes of a {@link Keyspace} do, and:
 *
 * <ul>
 *   <li>{@code IllegalStateException} from a write, if the map has an index that this handle has
 *       not been given with {@link #index};
 *   <li>{@link StoreException} if the map has since been opened with a codec that this one cannot
 *       read.
 * </ul>
 */
public final class StoreMap<K, V> extends AbstractMap<K, V>
    implements ConcurrentNavigableMap<K, V> {
  private final MapSlice<K, V> slice;
  private final Rows<K, V> rows;
  private final Span span;

  private StoreMap(MapSlice<K, V> slice) {
    this.slice = slice;
    rows = slice.rows();
    span = slice.span();
  }

  /**
   * Opens a map, or creates it. Its rows are in the keyspace of the same name, whose options and
   * figures are those of the map. Write to that only through a map.
   *
   * <p>The store records the codecs, and refuses others: {@link Codec#tuple} says how a record may
   * change. A keyspace that has rows from before it was a map is taken only with {@link
   * Codec#strings}, {@link Codec#bytes} and {@link Codec#of}.
   *
   * @throws IllegalArgumentException if the codec of the keys does not keep order, or the name
   *     starts with {@code varve.} or is not that of a keyspace
   * @throws IllegalStateException if there is no such map and the store is read-only
   * @throws StoreException if the map has other codecs, or cannot be created
   */
  public static <K, V> StoreMap<K, V> open(
      Store store, String name, Codec<K> keys, Codec<V> values) {
    Rows<K, V> rows = new Rows<>(store, name, keys, values);
    return new StoreMap<>(new MapSlice<>(rows, Scope.of(store), Span.ALL));
  }

  /**
   * Removes a map with its rows, its indexes and its recorded codecs, if there is one.
   *
   * @throws IllegalStateException if the store is read-only, or inside {@link Store#transact}
   */
  public static void drop(Store store, String name) {
    Catalog.drop(store, name);
  }

  /**
   * Declares an index of the whole map, which every write then keeps. Declare each one after every
   * {@link #open}: until then, writes through that handle are refused.
   *
   * <p>The first call indexes the rows that there are, in bounded memory, and returns when it has.
   * After a crash the next call goes on from where it was. If the function throws meanwhile, the
   * index is not added.
   *
   * <p>Other threads may write while the index is built. The store cannot record a function, so it
   * tries this one on the first 32 rows and entries, and refuses it if they disagree.
   *
   * @param function gives the same for equal values, and null for a row that is to be left out. If
   *     it changes, give the index another name or drop it first
   * @throws IllegalArgumentException if the codec does not keep order, or an entry would be above
   *     64 KiB with its row's key
   * @throws IllegalStateException inside {@link Store#transact}, or if the store is read-only and
   *     its writer has not built the index
   * @throws StoreException if the index has another codec, or a sample of the rows shows that it
   *     has another function
   */
  public <I> Index<I, K, V> index(String name, Codec<I> codec, Function<V, @Nullable I> function) {
    requireNonNull(function, "function");
    return new Index<>(
        rows, IndexBuilder.declare(rows, name, codec, function), slice.scope(), Span.ALL);
  }

  /**
   * Removes an index, if the map has it. It need not have been declared.
   *
   * @throws IllegalStateException if the store is read-only, or inside {@link Store#transact}
   */
  public void dropIndex(String name) {
    IndexBuilder.drop(rows, name);
  }

  /**
   * The map as it was when the snapshot was taken. Writes throw {@code
   * UnsupportedOperationException}.
   */
  public StoreMap<K, V> in(Snapshot snapshot) {
    return in(Scope.of(requireNonNull(snapshot, "snapshot")));
  }

  /** The map as a part of a transaction. Like that, it serves one thread at a time. */
  public StoreMap<K, V> in(Transaction transaction) {
    return in(Scope.of(requireNonNull(transaction, "transaction")));
  }

  /**
   * Counts the rows, which takes a walk over all their keys. {@link #isEmpty} reads one, and {@link
   * Keyspace#estimateRows} none.
   */
  @Override
  public int size() {
    return (int) Math.min(Integer.MAX_VALUE, slice.view().count(span.range()));
  }

  @Override
  public boolean isEmpty() {
    return slice.firstKey() == null;
  }

  @Override
  public @Nullable V get(Object key) {
    byte[] bytes = inSpan(key);
    byte[] value = bytes == null ? null : slice.view().get(bytes);
    return value == null ? null : rows.value(value);
  }

  @Override
  public boolean containsKey(Object key) {
    byte[] bytes = inSpan(key);
    return bytes != null && slice.view().contains(bytes);
  }

  @Override
  public boolean containsValue(Object value) {
    requireNonNull(value, "value");
    return values().stream().anyMatch(it -> rows.areEqual(it, value));
  }

  @Override
  public @Nullable V put(K key, V value) {
    return slice.put(toWrite(key), rows.values.encode(value), null);
  }

  /**
   * Sets a key's value until an instant, at which the row leaves the map and its indexes.
   *
   * @return the value that it had, or null
   */
  public @Nullable V put(K key, V value, Instant expiresAt) {
    requireNonNull(expiresAt, "expiresAt");
    return slice.put(toWrite(key), rows.values.encode(value), expiresAt);
  }

  /**
   * Commits many rows at a time, and so is several times as fast as {@code put}.
   *
   * <p>Each commit has up to 1,024 rows. It reads the old rows only if the map has an index.
   */
  @Override
  public void putAll(Map<? extends K, ? extends V> map) {
    List<byte[]> step = new ArrayList<>();
    long bytes = 0;
    for (Map.Entry<? extends K, ? extends V> entry : map.entrySet()) {
      byte[] key = toWrite(entry.getKey());
      byte[] value = rows.values.encode(entry.getValue());
      Collections.addAll(step, key, value);
      bytes += (long) key.length + value.length;
      if (step.size() == 2 * Steps.MAX_ROWS || bytes >= Steps.MAX_BYTES) {
        slice.putAll(step);
        step.clear();
        bytes = 0;
      }
    }
    slice.putAll(step);
  }

  @Override
  public @Nullable V putIfAbsent(K key, V value) {
    return slice.replaceIf(toWrite(key), Objects::isNull, rows.values.encode(value));
  }

  @Override
  public @Nullable V replace(K key, V value) {
    return slice.replaceIf(toWrite(key), Objects::nonNull, rows.values.encode(value));
  }

  @Override
  public boolean replace(K key, V expected, V value) {
    requireNonNull(expected, "expected");
    return replaceIfEqual(toWrite(key), expected, rows.values.encode(value));
  }

  @Override
  public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
    requireNonNull(function, "function");
    for (K key : keySet()) {
      var _ = computeIfPresent(key, (_, value) -> requireNonNull(function.apply(key, value)));
    }
  }

  @Override
  public @Nullable V remove(Object key) {
    byte[] bytes = inSpan(key);
    return bytes == null ? null : slice.put(bytes, null, null);
  }

  @Override
  public boolean remove(Object key, @Nullable Object value) {
    byte[] bytes = inSpan(key);
    return bytes != null && value != null && replaceIfEqual(bytes, value, null);
  }

  /**
   * Removes the rows with one range delete, however many they are. Only a sub-map of a map with
   * indexes has to read them, and removes them in several commits.
   */
  @Override
  public void clear() {
    slice.clear();
  }

  @Override
  public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
    requireNonNull(function, "function");
    return slice.computeIf(toWrite(key), Objects::isNull, _ -> function.apply(key));
  }

  @Override
  public @Nullable V computeIfPresent(
      K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
    requireNonNull(function, "function");
    byte[] bytes = inSpan(key);
    return bytes == null
        ? null
        : slice.computeIf(bytes, Objects::nonNull, it -> function.apply(key, requireNonNull(it)));
  }

  @Override
  public @Nullable V compute(
      K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
    requireNonNull(function, "function");
    return slice.computeIf(toWrite(key), _ -> true, value -> function.apply(key, value));
  }

  @Override
  public @Nullable V merge(
      K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
    requireNonNull(value, "value");
    requireNonNull(function, "function");
    return compute(key, (_, old) -> old == null ? value : function.apply(old, value));
  }

  @Override
  public Comparator<? super K> comparator() {
    return span.isDescending() ? rows.keys.comparator().reversed() : rows.keys.comparator();
  }

  @Override
  public K firstKey() {
    K first = slice.firstKey();
    if (first == null) {
      throw new NoSuchElementException("The map is empty");
    }
    return first;
  }

  @Override
  public K lastKey() {
    return descendingMap().firstKey();
  }

  @Override
  public Map.@Nullable Entry<K, V> firstEntry() {
    return slice.first();
  }

  @Override
  public Map.@Nullable Entry<K, V> lastEntry() {
    return descendingMap().firstEntry();
  }

  @Override
  public Map.@Nullable Entry<K, V> pollFirstEntry() {
    return slice.pollFirst();
  }

  @Override
  public Map.@Nullable Entry<K, V> pollLastEntry() {
    return descendingMap().pollFirstEntry();
  }

  @Override
  public Map.@Nullable Entry<K, V> ceilingEntry(K key) {
    return from(key, true, span).first();
  }

  @Override
  public @Nullable K ceilingKey(K key) {
    return from(key, true, span).firstKey();
  }

  @Override
  public Map.@Nullable Entry<K, V> higherEntry(K key) {
    return from(key, false, span).first();
  }

  @Override
  public @Nullable K higherKey(K key) {
    return from(key, false, span).firstKey();
  }

  @Override
  public Map.@Nullable Entry<K, V> floorEntry(K key) {
    return from(key, true, span.reversed()).first();
  }

  @Override
  public @Nullable K floorKey(K key) {
    return from(key, true, span.reversed()).firstKey();
  }

  @Override
  public Map.@Nullable Entry<K, V> lowerEntry(K key) {
    return from(key, false, span.reversed()).first();
  }

  @Override
  public @Nullable K lowerKey(K key) {
    return from(key, false, span.reversed()).firstKey();
  }

  @Override
  public StoreMap<K, V> descendingMap() {
    return with(span.reversed());
  }

  @Override
  public StoreMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
    if (comparator().compare(from, to) > 0) {
      throw new IllegalArgumentException("A sub-map cannot start after its end");
    }
    return with(span.startingAt(inner(from, fromInclusive)).endingAt(inner(to, toInclusive)));
  }

  @Override
  public StoreMap<K, V> subMap(K from, K to) {
    return subMap(from, true, to, false);
  }

  @Override
  public StoreMap<K, V> headMap(K to, boolean inclusive) {
    return with(span.endingAt(inner(to, inclusive)));
  }

  @Override
  public StoreMap<K, V> headMap(K to) {
    return headMap(to, false);
  }

  @Override
  public StoreMap<K, V> tailMap(K from, boolean inclusive) {
    return with(span.startingAt(inner(from, inclusive)));
  }

  @Override
  public StoreMap<K, V> tailMap(K from) {
    return tailMap(from, true);
  }

  @Override
  public NavigableSet<K> keySet() {
    return new KeySet<>(this, slice);
  }

  @Override
  public NavigableSet<K> navigableKeySet() {
    return keySet();
  }

  @Override
  public NavigableSet<K> descendingKeySet() {
    return descendingMap().keySet();
  }

  @Override
  public Collection<V> values() {
    return new Values<>(this, slice);
  }

  /** The {@code setValue} of an entry writes to the map, unless its row has gone. */
  @Override
  public Set<Map.Entry<K, V>> entrySet() {
    return new EntrySet<>(this, slice);
  }

  private StoreMap<K, V> in(Scope scope) {
    var _ = scope.view(rows.keyspace); // Fails if it is closed, or of another store.
    return new StoreMap<>(new MapSlice<>(rows, scope, span));
  }

  private StoreMap<K, V> with(Span other) {
    return new StoreMap<>(slice.with(other));
  }

  private boolean replaceIfEqual(byte[] key, Object expected, byte @Nullable [] value) {
    Predicate<@Nullable V> isExpected = it -> it != null && rows.areEqual(it, expected);
    return isExpected.test(slice.replaceIf(key, isExpected, value));
  }

  /** The rows from a key on, in the direction of a span. */
  private MapSlice<K, V> from(K key, boolean inclusive, Span walked) {
    return slice.with(walked.startingAt(new Bound(rows.keys.encode(key), inclusive)));
  }

  /** A key's bytes, or null if it is outside the sub-map. */
  @SuppressWarnings("unchecked") // The codec throws ClassCastException.
  private byte @Nullable [] inSpan(Object key) {
    byte[] bytes = rows.keys.encode((K) key);
    return span.contains(bytes) ? bytes : null;
  }

  private byte[] toWrite(K key) {
    return inner(key, true).key();
  }

  private Bound inner(K key, boolean inclusive) {
    Bound bound = new Bound(rows.keys.encode(key), inclusive);
    if (!span.admits(bound)) {
      throw new IllegalArgumentException("The key " + key + " is outside the sub-map");
    }
    return bound;
  }
}

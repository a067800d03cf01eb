package dev.varve.typed;

import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.error.StoreException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The rows of one map, and the one way to write them: with their index entries, in one commit. */
final class Rows<K, V> {
  final Store store;
  final Catalog catalog;
  final Keyspace keyspace;
  final Codec<K> keys;
  final Codec<V> values;

  /** Those that this handle has been given the functions of. */
  final Map<String, IndexEntries<?, V>> indexes = new ConcurrentHashMap<>();

  Rows(Store store, String name, Codec<K> keys, Codec<V> values) {
    this.store = store;
    this.keys = keys;
    this.values = values;
    keys.requireOrder("be used for keys");
    catalog =
        new Catalog(store, name, keys.shape(), values.shape(), it -> decode(name, values, it));
    keyspace = catalog.keyspace;
  }

  K key(byte[] bytes) {
    return decode(catalog.name(), keys, bytes);
  }

  V value(byte[] bytes) {
    return decode(catalog.name(), values, bytes);
  }

  @Nullable V valueOf(@Nullable Entry row) {
    return row == null ? null : value(row.value());
  }

  /** Arrays are equal by content, inside a record too. */
  @SuppressWarnings("unchecked")
  boolean areEqual(V stored, Object other) {
    return other.equals(stored)
        || (other.getClass() == stored.getClass()
            && Arrays.equals(values.encode(stored), values.encode((V) other)));
  }

  /** Fails unless the handle can keep every index that the map has. */
  Writer writer(Transaction transaction) {
    List<IndexEntries<?, V>> kept = new ArrayList<>();
    catalog
        .forWriting(transaction)
        .indexes()
        .forEach((name, shape) -> {
          IndexEntries<?, V> index = indexes.get(name);
          if (index == null || index.isDropped()) {
            throw new IllegalStateException(
                ("The map %s has the index %s, which this write would leave stale. First call"
                        + " index(\"%2$s\", ...) on this StoreMap, or dropIndex(\"%2$s\")")
                    .formatted(catalog.name(), name));
          }
          index.checkCodec(shape);

          kept.add(index);
        });
    return new Writer(transaction, kept);
  }

  private static <T> T decode(String map, Codec<T> codec, byte[] bytes) {
    try {
      return codec.decode(bytes);
    } catch (RuntimeException e) {
      throw new StoreException(
          "A row of the map %s cannot be read with the codec %s: %s".formatted(map, codec, e), e);
    }
  }

  /** The writes of one transaction. */
  final class Writer {
    private final Transaction transaction;
    private final List<IndexEntries<?, V>> kept;

    private Writer(Transaction transaction, List<IndexEntries<?, V>> kept) {
      this.transaction = transaction;
      this.kept = kept;
    }

    boolean hasIndexes() {
      return !kept.isEmpty();
    }

    View view() {
      return transaction.view(keyspace);
    }

    @Nullable Entry read(byte[] key) {
      return view().entry(key);
    }

    /** Replaces a row, or with a null value removes it. It keeps the row's expiry. */
    void replace(byte[] key, @Nullable Entry old, byte @Nullable [] value) {
      write(key, old, value, old == null ? null : old.expiresAt().orElse(null));
    }

    /** All of the application's functions run before the first write, since they may throw. */
    void write(
        byte[] key, @Nullable Entry old, byte @Nullable [] value, @Nullable Instant expiresAt) {
      byte[][] before = entriesOf(key, old == null ? null : old.value());
      byte[][] after = entriesOf(key, value);
      if (value != null) {
        put(transaction, keyspace, key, value, expiresAt);
      } else if (old != null) {
        transaction.delete(keyspace, key);
      }
      boolean keepsExpiry = old != null && Objects.equals(old.expiresAt().orElse(null), expiresAt);
      try {
        for (int i = 0; i < kept.size(); i++) {
          boolean isSame = Arrays.equals(before[i], after[i]);
          if (before[i] != null && !isSame) {
            transaction.delete(kept.get(i).keyspace, before[i]);
          }
          if (after[i] != null && !(isSame && keepsExpiry)) {
            kept.get(i).put(transaction, after[i], expiresAt);
          }
        }
      } catch (Throwable e) {
        transaction.close(); // Or the caller could commit the row without its entries.
        throw e;
      }
    }

    /** For a range that no index has entries of, or for all rows. */
    void deleteRange(Range range) {
      transaction.deleteRange(keyspace, range);
      kept.forEach(index -> transaction.deleteRange(index.keyspace, IndexEntries.ALL));
    }

    /** From the stored form, which is what a later removal of the entries will see. */
    private byte[][] entriesOf(byte[] key, byte @Nullable [] value) {
      byte[][] entries = new byte[kept.size()][];
      if (value != null && hasIndexes()) {
        V decoded = value(value);
        Arrays.setAll(entries, i -> kept.get(i).entryOf(key, decoded));
      }
      return entries;
    }
  }

  static void put(
      Transaction transaction,
      Keyspace keyspace,
      byte[] key,
      byte[] value,
      @Nullable Instant expiresAt) {
    var _ =
        expiresAt == null
            ? transaction.put(keyspace, key, value)
            : transaction.put(keyspace, key, value, expiresAt);
  }
}

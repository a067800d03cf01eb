package dev.varve.streams;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.View;
import org.jspecify.annotations.Nullable;

/**
 * A keyspace whose keys may have any length. Those that the engine would refuse are {@link
 * LongKeys} in a second keyspace, which costs nothing until the first of them is written.
 */
final class Rows {
  private static final int MAX_SHORT_KEY_BYTES = 64 << 10;
  private static final String LONG_KEYS_SUFFIX = "-long";

  /** Reads the rows as they are, or at a snapshot. */
  record Reader(View shortKeys, @Nullable View longKeys) {
    byte @Nullable [] get(byte[] key) {
      if (isShort(key)) {
        return shortKeys.get(key);
      }
      return longKeys == null ? null : LongKeys.get(longKeys, key);
    }

    /** Sees one point in time if no write runs beside this call. */
    RowCursor cursor(Span span, boolean forward) {
      return new RowCursor(shortKeys, longKeys, span, forward);
    }
  }

  private final Store store;
  private final Keyspace shortKeys;
  private volatile @Nullable Keyspace longKeys;

  Rows(Store store, String name) {
    this.store = store;
    shortKeys = store.keyspace(name);
    if (store.keyspaceNames().contains(name + LONG_KEYS_SUFFIX)) {
      longKeys = store.keyspace(name + LONG_KEYS_SUFFIX);
    }
  }

  /** Whether a keyspace belongs to the rows of this name. */
  static boolean includes(String name, String keyspace) {
    return keyspace.equals(name) || keyspace.equals(name + LONG_KEYS_SUFFIX);
  }

  Reader latest() {
    return new Reader(shortKeys, longKeys);
  }

  Reader at(Snapshot snapshot) {
    Keyspace trie = longKeys;
    return new Reader(snapshot.view(shortKeys), trie == null ? null : snapshot.view(trie));
  }

  long estimate() {
    Keyspace trie = longKeys;
    return shortKeys.estimateRows() + (trie == null ? 0 : trie.estimateRows());
  }

  /** A null value deletes. */
  void write(byte[] key, byte @Nullable [] value) {
    if (!isShort(key)) {
      writeLong(key, value);
    } else if (value == null) {
      shortKeys.delete(key);
    } else {
      shortKeys.put(key, value);
    }
  }

  /** A long key does not wait for the batch, since its delete has to read the trie. */
  void write(Batch batch, byte[] key, byte @Nullable [] value) {
    if (!isShort(key)) {
      writeLong(key, value);
    } else if (value == null) {
      batch.delete(shortKeys, key);
    } else {
      batch.put(shortKeys, key, value);
    }
  }

  /** One range delete, and a delete for each long key. */
  void deleteBefore(byte[] until) {
    Keyspace trie = longKeys;
    if (trie != null) {
      try (LongKeyCursor rows = new LongKeyCursor(trie, Span.ALL, false)) {
        for (byte[] key = rows.seek(until); key != null; key = rows.next()) {
          LongKeys.delete(trie, key);
        }
      }
    }
    shortKeys.deleteRange(Range.until(until));
  }

  Batch clearIn(Batch batch) {
    Keyspace trie = longKeys;
    batch.deleteRange(shortKeys, Range.all());
    return trie == null ? batch : batch.deleteRange(trie, Range.all());
  }

  private void writeLong(byte[] key, byte @Nullable [] value) {
    Keyspace trie = longKeys;
    if (value != null) {
      trie = store.keyspace(shortKeys.name() + LONG_KEYS_SUFFIX);
      longKeys = trie;
      LongKeys.put(trie, key, value);
    } else if (trie != null) {
      LongKeys.delete(trie, key);
    }
  }

  private static boolean isShort(byte[] key) {
    return key.length <= MAX_SHORT_KEY_BYTES;
  }
}

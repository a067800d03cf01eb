package dev.varve.typed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.error.StoreException;
import dev.varve.typed.internal.MapRecord;
import dev.varve.typed.internal.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One handle's dealings with the {@link MapRecord} of its map.
 *
 * <p>Every write reads that row in its transaction. So none can commit without an index, or with an
 * older codec, once another handle has recorded one. The handles share nothing else.
 */
final class Catalog {
  /** A row that has been compared with the handle's codecs. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Checked(byte[] row, MapRecord record) {}

  /** The map's own. */
  final Keyspace keyspace;

  private final Keyspace records;
  private final MapRecord given;
  private final byte[] rowKey;
  private volatile @Nullable Checked checked;

  /** Records the codecs, or checks them. */
  Catalog(Store store, String name, Shape key, Shape value, Consumer<byte[]> readValue) {
    checkMapName(name);

    given = new MapRecord(name, key, value, new TreeMap<>());
    rowKey = MapRecord.rowKey(name);
    if (store.isReadOnly()) {
      MapRecord recorded = MapRecord.find(store, name);
      if (recorded == null) {
        throw new IllegalStateException(
            "There is no map " + name + ", and the store was opened read-only");
      }
      checkCodecs(recorded);
      records = store.keyspace(MapRecord.CATALOG);
      keyspace = store.keyspace(name);
    } else {
      records = store.keyspace(MapRecord.CATALOG);
      outsideTransact(store, () -> forgetIfDropped(store, name));
      keyspace = store.keyspace(name);
      recordCodecs(store, readValue);
    }
  }

  static void checkName(String whose, String name) {
    if (requireNonNull(name, "name").isEmpty() || !UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException(whose + " name must be valid Unicode and not empty");
    }
  }

  /** The rows go first, so a crash leaves what the next open or drop takes for a dropped map. */
  static void drop(Store store, String name) {
    checkMapName(name);
    store.dropKeyspace(name);
    if (store.keyspaceNames().contains(MapRecord.CATALOG)) {
      forgetIfDropped(store, name).forEach(index -> store.dropKeyspace(index.name()));
    }
  }

  String name() {
    return given.name();
  }

  /** The record that a write must keep to. It records the handle's codecs if they are newer. */
  MapRecord forWriting(Transaction transaction) {
    byte[] row = transaction.view(records).get(rowKey);
    Checked known = checked;
    if (known != null && Arrays.equals(known.row, row)) {
      return known.record;
    }
    MapRecord recorded = row == null ? adopt(transaction) : MapRecord.parse(name(), row);
    checkCodecs(recorded);
    MapRecord record = new MapRecord(name(), given.key(), given.value(), recorded.indexes());
    if (!Arrays.equals(record.toRow(), row)) {
      put(transaction, record);
    }
    checked = new Checked(record.toRow(), record);
    return record;
  }

  void put(Transaction transaction, MapRecord record) {
    transaction.put(records, rowKey, record.toRow());
  }

  /** A record that has grown is first tried on an old row, which its constructor may refuse. */
  private void recordCodecs(Store store, Consumer<byte[]> readValue) {
    outsideTransact(
        store,
        () -> {
          byte[] row = records.get(rowKey);
          MapRecord recorded = row == null ? null : MapRecord.parse(name(), row);
          if (recorded != null && !recorded.value().equals(given.value())) {
            checkCodecs(recorded);
            var _ = Steps.visit(keyspace, Range.all(), 1, first -> readValue.accept(first.value()));
          }
          var _ = store.transact(this::forWriting);
        });
  }

  /** A map stays, as a keyspace does, although the transaction that opened it fails. */
  private static void outsideTransact(Store store, Runnable work) {
    if (!Scope.isInTransact(store)) {
      work.run();
      return;
    }
    try {
      CompletableFuture.runAsync(work, Thread.ofPlatform()::start).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static void checkMapName(String name) {
    checkName("A map's", name);
    if (name.startsWith(MapRecord.RESERVED_PREFIX)) {
      throw new IllegalArgumentException(
          "A map's name cannot start with '"
              + MapRecord.RESERVED_PREFIX
              + "', as "
              + name
              + " does");
    }
  }

  /** Removes the record of a map whose keyspace is gone, and returns its emptied indexes. */
  private static List<Keyspace> forgetIfDropped(Store store, String name) {
    Keyspace records = store.keyspace(MapRecord.CATALOG);
    return store.transact(_ -> {
      byte[] row = records.get(MapRecord.rowKey(name));
      if (row == null || store.keyspaceNames().contains(name)) {
        return List.of();
      }
      List<Keyspace> indexes = MapRecord.parse(name, row).indexKeyspaces(store);
      indexes.forEach(index -> index.deleteRange(Range.all()));
      records.delete(MapRecord.rowKey(name));
      return indexes;
    });
  }

  /** Rows that no map has written are taken only by codecs that put no layout on them. */
  private MapRecord adopt(Transaction transaction) {
    try (Cursor rows = transaction.view(keyspace).cursor(Range.all())) {
      if (!(given.key().isPlain() && given.value().isPlain()) && rows.next()) {
        throw new StoreException(
            ("The keyspace %s has rows that no map has written, so they could be misread. Open it"
                    + " with Codec.strings, bytes or of, or copy the rows into a new map")
                .formatted(name()));
      }
    }
    return given;
  }

  private void checkCodecs(MapRecord recorded) {
    Evolution.check(
        "The keys of the map " + name(), recorded.key(), given.key(), /* mayGrow= */ false);
    Evolution.check(
        "The values of the map " + name(), recorded.value(), given.value(), /* mayGrow= */ true);
  }
}

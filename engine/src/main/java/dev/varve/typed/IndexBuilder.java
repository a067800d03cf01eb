package dev.varve.typed;

import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.error.StoreException;
import dev.varve.typed.IndexEntries.State;
import dev.varve.typed.internal.MapRecord;
import dev.varve.typed.internal.Shape;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds an index to a map while others write to it.
 *
 * <p>Once the index is recorded, every write keeps it. The rows that were there are then indexed in
 * {@link Steps}, each of which also stores how far it has come. A build that was cut short goes on
 * from there.
 */
final class IndexBuilder<I, K, V> {
  /** A changed function shows in nearly every row, so a few tell. */
  private static final int SAMPLE_ROWS = 32;

  private final Rows<K, V> rows;
  private final Store store;
  private final IndexEntries<I, V> index;

  private IndexBuilder(Rows<K, V> rows, IndexEntries<I, V> index) {
    this.rows = rows;
    this.store = rows.store;
    this.index = index;
  }

  /** Returns the index once it is whole. */
  static <I, K, V> IndexEntries<I, V> declare(
      Rows<K, V> rows, String name, Codec<I> codec, Function<V, @Nullable I> function) {
    Catalog.checkName("An index's", name);
    codec.requireOrder("be used for an index");
    requireAlone(rows, "index");
    String map = rows.catalog.name();
    MapRecord record = MapRecord.find(rows.store, map);
    Shape recorded = record == null ? null : record.indexes().get(name);
    if (recorded == null && rows.store.isReadOnly()) {
      throw new IllegalStateException(
          "The map " + map + " has no index " + name + ", and the store was opened read-only");
    }
    IndexEntries<I, V> index = new IndexEntries<>(rows.store, map, name, codec, function);
    IndexBuilder<I, K, V> builder = new IndexBuilder<>(rows, index);
    if (recorded != null) {
      index.checkCodec(recorded);
      builder.checkFunction();
    }
    if (rows.store.isReadOnly()) {
      index.requireBuilt(Scope.of(rows.store));
    } else {
      builder.build(/* isNew= */ recorded == null);
    }
    return index;
  }

  /** The keyspace is emptied in the same commit, so a crash before its drop wastes nothing. */
  static void drop(Rows<?, ?> rows, String name) {
    requireAlone(rows, "dropIndex");
    String keyspace = MapRecord.indexKeyspace(rows.catalog.name(), name);
    Scope.of(rows.store)
        .write(transaction -> {
          rows.catalog.put(transaction, rows.catalog.forWriting(transaction).withIndex(name, null));
          return rows.store.keyspaceNames().contains(keyspace)
              ? transaction.deleteRange(rows.store.keyspace(keyspace), Range.all())
              : transaction;
        });
    rows.indexes.remove(name);
    rows.store.dropKeyspace(keyspace);
  }

  private void build(boolean isNew) {
    rows.indexes.put(index.name, index);
    try {
      var _ = store.transact(this::record);
      Steps.run(Scope.of(store), (transaction, _, maxRows) -> step(transaction, maxRows));
    } catch (RuntimeException | Error e) {
      // A function that fails on some row would fail every later write of that row too.
      if (isNew && !(e instanceof StoreException || e instanceof VirtualMachineError)) {
        try {
          drop(rows, index.name);
        } catch (RuntimeException also) {
          e.addSuppressed(also);
        }
      }
      throw e;
    }
  }

  private Transaction record(Transaction transaction) {
    MapRecord record = rows.catalog.forWriting(transaction);
    Shape recorded = record.indexes().get(index.name);
    if (recorded != null) {
      index.checkCodec(recorded);
    }
    if (!index.codec.shape().equals(recorded)) {
      rows.catalog.put(transaction, record.withIndex(index.name, index.codec.shape()));
    }
    if (recorded == null || index.state(Scope.of(transaction)) == null) {
      transaction.deleteRange(index.keyspace, Range.all());
      index.put(transaction, new State(PageTokens.newSecret(), new byte[0]));
    }
    return transaction;
  }

  /** It starts where the stored state says, since another handle may be building too. */
  private byte @Nullable [] step(Transaction transaction, int maxRows) {
    State state = index.state(Scope.of(transaction));
    if (state == null) {
      throw new IllegalStateException("While it was built, " + index + " was dropped");
    }
    byte[] from = state.next();
    if (from == null) {
      return null;
    }
    byte[] next =
        Steps.visit(
            transaction.view(rows.keyspace),
            Range.from(from),
            maxRows,
            row -> {
              byte[] entry = entryOf(row);
              if (entry != null) {
                index.put(transaction, entry, row.expiresAt().orElse(null));
              }
            });
    index.put(transaction, new State(state.secret(), next));
    return next;
  }

  /** A function cannot be recorded, so it is tried on the first rows and the first entries. */
  private void checkFunction() {
    try (Snapshot snapshot = store.snapshot()) {
      State state = index.state(Scope.of(snapshot));
      if (state == null) {
        return;
      }
      View map = snapshot.view(rows.keyspace);
      View entries = snapshot.view(index.keyspace);
      byte[] next = state.next();
      var _ =
          Steps.visit(
              map,
              next == null ? Range.all() : Range.until(next),
              SAMPLE_ROWS,
              row -> {
                byte[] entry = entryOf(row);
                requireSameFunction(entry == null || entries.contains(entry));
              });
      var _ =
          Steps.visit(
              entries,
              IndexEntries.ALL,
              SAMPLE_ROWS,
              entry -> {
                Entry row = map.entry(IndexEntries.rowKeyOf(entry.key()));
                requireSameFunction(row == null || Arrays.equals(entryOf(row), entry.key()));
              });
    }
  }

  private void requireSameFunction(boolean agrees) {
    if (!agrees) {
      throw new StoreException(
          ("The rows do not agree with %s: its function has changed, or they were written without"
                  + " the map. To build it again, first call dropIndex(\"%s\")")
              .formatted(index, index.name));
    }
  }

  private byte @Nullable [] entryOf(Entry row) {
    return index.entryOf(row.key(), rows.value(row.value()));
  }

  private static void requireAlone(Rows<?, ?> rows, String method) {
    var _ = rows.keyspace.options(); // Fails if the map is dropped.
    if (Scope.isInTransact(rows.store)) {
      throw new IllegalStateException(
          method + " cannot be part of a transaction: call it before or after transact");
    }
  }
}

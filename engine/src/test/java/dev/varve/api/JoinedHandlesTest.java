package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.numberOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.Crowd;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Inside {@code transact}, a store's handles join the transaction or refuse. */
class JoinedHandlesTest extends OpenStore {
  private static final byte[] KEY = key(1);

  private final RuntimeException bug = new UnsupportedOperationException();

  @Test
  void incrementsThroughTheKeyspaceAreNeitherLostNorDoubled() throws InterruptedException {
    rows.put(KEY, key(0));
    new Crowd(1)
        .repeat(4, 500, _ -> transact(_ -> rows.put(KEY, key(numberOf(rows.get(KEY)) + 1))))
        .run();
    assertThat(rows.get(KEY)).isEqualTo(key(2000));
  }

  @Test
  void everyReadSeesTheTransactionAndIsChecked() {
    List<Runnable> reads =
        List.of(
            () -> rows.get(KEY),
            () -> rows.get(KEY, new byte[8]),
            () -> rows.get(MemorySegment.ofArray(KEY), MemorySegment.ofArray(new byte[8])),
            () -> rows.contains(KEY),
            () -> rows.getAll(List.of(KEY)),
            () -> rows.getAll(new byte[][] {KEY}, new byte[1][8], new int[1]),
            () -> rows.cursor(Range.all()).next(),
            () -> rows.scan(Range.all(), Stream::count));
    for (Runnable read : reads) {
      long conflicts = store.stats().conflicts();
      transact(_ -> {
        read.run();
        rows.put(key(2), key(conflicts));
        assertThat(rows.get(key(2))).isEqualTo(key(conflicts));
        if (store.stats().conflicts() == conflicts) {
          CompletableFuture.runAsync(() -> rows.put(KEY, KEY)).join();
        }
      });
      assertThat(store.stats().conflicts()).isEqualTo(conflicts + 1);
    }
  }

  @Test
  void noWriteOutlastsAFunctionThatThrows() {
    rows.put(KEY, KEY);
    List<Runnable> writes =
        List.of(
            () -> rows.put(key(2), KEY),
            () -> rows.put(key(2), KEY, Instant.MAX),
            () -> rows.delete(KEY),
            () -> rows.deleteRange(Range.all()),
            () -> store.write(new Batch().delete(rows, KEY)),
            () -> store.write(new Batch().deleteRange(rows, Range.all()), Durability.POWER_LOSS),
            () -> store.transact(inner -> inner.delete(rows, KEY)),
            () -> rows.scan(Range.all(), all -> all.peek(it -> rows.delete(it.key())).toList()));
    for (Runnable write : writes) {
      failAfter(() -> {
        write.run();
        assertThat(keys()).isNotEqualTo(List.of(1L));
      });
      assertThat(keys()).containsExactly(1L);
    }
  }

  @Test
  void aDurableBatchMakesTheCommitDurable() {
    transact(_ -> store.write(new Batch().put(rows, KEY, KEY), Durability.POWER_LOSS));
    assertThat(store.stats().logSyncs()).isPositive();
    assertThat(rows.get(KEY)).isEqualTo(KEY);
  }

  @Test
  void aNestedFunctionThatThrowsUndoesOnlyItsOwnWrites() {
    rows.put(key(0), KEY);
    Keyspace other = store.keyspace("other");
    transact(_ -> {
      rows.put(KEY, KEY);
      rows.deleteRange(Range.until(KEY));
      failAfter(() -> {
        rows.deleteRange(Range.all());
        rows.put(KEY, key(7));
        rows.put(key(2), KEY);
        other.put(KEY, KEY);
      });
      transact(_ -> rows.put(key(3), KEY));
      assertThat(keys()).containsExactly(1L, 3L);
      assertThat(other.contains(KEY)).isFalse();
    });
    assertThat(keys()).containsExactly(1L, 3L);
    assertThat(rows.get(KEY)).isEqualTo(KEY);
    assertThat(other.contains(KEY)).isFalse();
  }

  @Test
  void aNestedFunctionCannotCommitHalfOfTheOuterOne() {
    failAfter(() -> {
      rows.put(KEY, KEY);
      assertThatIllegalStateException().isThrownBy(() -> transact(Transaction::commit));
    });
    assertThat(keys()).isEmpty();
  }

  @Test
  void whatCannotJoinIsRefused() {
    List<Runnable> calls =
        List.of(
            store::begin,
            store::snapshot,
            store::sync,
            store::flush,
            () -> store.checkpoint(folder.resolve("copy")),
            () -> store.dropKeyspace("rows"),
            () -> store.ingest(Map.of()),
            () -> rows.ingest(List.of()),
            () -> rows.compact(Range.all()));
    transact(_ -> {
      for (Runnable call : calls) {
        assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("transact");
      }
      store.keyspace("new").put(KEY, KEY);
    });
    assertThat(store.keyspace("new").get(KEY)).isEqualTo(KEY);
  }

  @Test
  void afterItsOwnCommitAFunctionUsesTheStoreAndAfterItsOwnCloseNothing() {
    transact(transaction -> {
      rows.put(KEY, KEY);
      transaction.commit();
      rows.put(key(2), rows.get(KEY));
      store.sync();
    });
    assertThatIllegalStateException()
        .isThrownBy(() ->
            transact(transaction -> {
              transaction.close();
              rows.put(key(3), KEY);
            }));
    assertThat(keys()).containsExactly(1L, 2L);
  }

  @Test
  void otherStoresAndSnapshotsStayOutside() {
    try (Store other = budget.open(folder.resolve("other"));
        Snapshot snapshot = store.snapshot()) {
      failAfter(() -> {
        rows.put(KEY, KEY);
        other.keyspace("rows").put(KEY, KEY);
        assertThat(snapshot.view(rows).get(KEY)).isNull();
        other.transact(_ -> other.keyspace("rows").contains(rows.get(KEY)));
      });
      assertThat(other.keyspace("rows").get(KEY)).isEqualTo(KEY);
    }
  }

  @Test
  void aMergerThatRunsOnTheThreadStaysOutside() {
    List<Boolean> seen = new ArrayList<>();
    Merger nosy =
        new Merger() {
          @Override
          public String name() {
            return "nosy";
          }

          @Override
          public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
            seen.add(rows.contains(KEY));
            return key;
          }
        };
    store.close();
    store =
        Store.open(
            folder.resolve("store"),
            Options.defaults().withKeyspace("merged", KeyspaceOptions.defaults().withMerger(nosy)));
    rows = store.keyspace("rows");
    Keyspace merged = store.keyspace("merged");
    failAfter(() -> {
      rows.put(KEY, KEY);
      merged.merge(KEY, KEY);
      assertThat(merged.get(KEY)).isEqualTo(KEY);
    });
    assertThat(seen).containsExactly(false);
  }

  @Test
  void theCursorsOfATransactionEndWithIt() {
    rows.put(KEY, KEY);
    List<Cursor> cursors = new ArrayList<>();
    try (Cursor outside = rows.cursor(Range.all())) {
      transact(transaction -> {
        cursors.add(transaction.view(rows).cursor(Range.all()));
        rows.cursor(Range.all()).close();
        cursors.add(rows.cursor(Range.all()));
      });
      assertThat(store.stats().openHandles()).isOne();
      for (Cursor cursor : cursors) {
        assertThatIllegalStateException().isThrownBy(cursor::next);
        cursor.close();
      }
      assertThat(store.stats().openHandles()).isOne();
      assertThat(outside.next()).isTrue();
    }
  }

  private void transact(Consumer<Transaction> function) {
    store.transact(transaction -> {
      function.accept(transaction);
      return null;
    });
  }

  private void failAfter(Runnable work) {
    assertThatThrownBy(() ->
            transact(_ -> {
              work.run();
              throw bug;
            }))
        .isSameAs(bug);
  }

  private List<Long> keys() {
    return rows.scan(Range.all(), all -> all.map(row -> numberOf(row.key())).toList());
  }
}

package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.BulkWriter;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.error.ConflictException;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions, bulk writers and dropped keyspaces throw once their life is over. */
class HandleLifeTest extends OpenStore {
  private Calls calls;

  enum Ending {
    COMMIT,
    CONFLICT,
    CLOSE,
    CLOSE_OF_THE_STORE
  }

  @BeforeEach
  void addRows() {
    rows.put(key(1), value(1, 1, 100));
    store.flush();
    calls = new Calls(rows, folder.resolve("other"));
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionAndItsViewsEndTogether(Ending ending) {
    Transaction transaction = store.begin().put(rows, key(2), value(2, 1, 100));
    View view = transaction.view(rows);
    try (Cursor cursor = view.cursor(Range.all())) {
      assertThat(cursor.next()).isTrue();
      switch (ending) {
        case COMMIT -> transaction.commit();
        case CONFLICT -> {
          rows.put(key(1), value(1, 2, 100));
          assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
        }
        case CLOSE -> transaction.close();
        case CLOSE_OF_THE_STORE -> store.close();
      }

      assertAllThrow("is closed", transaction, view, cursor);
    }
    transaction.close();
    reopen();
    assertThat(rows.contains(key(2))).isEqualTo(ending == Ending.COMMIT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBulkWriterEndsWhenItIsFinishedOrClosed(boolean finished) {
    BulkWriter writer = BulkWriter.create(folder.resolve("bulk"));
    writer.put(key(0), key(0));
    List<Path> files = finished ? writer.finish() : List.of();
    writer.close();
    writer.close();

    assertAllThrow("is closed", writer);
    assertThat(folder.resolve("bulk").toFile().listFiles()).hasSameSizeAs(files);
  }

  @Test
  void everyHandleOfADroppedKeyspaceThrowsThoughItsNameIsUsedAgain() {
    Batch batch = new Batch().put(rows, key(2), value(2, 1, 100));
    try (Snapshot snapshot = store.snapshot();
        Transaction transaction = store.begin().delete(rows, key(1));
        Cursor cursor = rows.cursor(Range.all())) {
      View past = snapshot.view(rows);
      View pending = transaction.view(rows);
      assertThat(cursor.next()).isTrue();

      store.dropKeyspace("rows");
      Keyspace successor = store.keyspace("rows");

      assertAllThrow("has been dropped", rows, past, pending, cursor, snapshot);
      calls
          .valid(transaction, "close", "commit")
          .forEach((name, call) ->
              assertThatThrownBy(call, "%s", name).isInstanceOf(IllegalStateException.class));
      assertThatIllegalStateException().isThrownBy(transaction::commit);
      assertThatIllegalStateException().isThrownBy(() -> store.write(batch));
      assertThat(Rows.versions(successor)).isEmpty();
    }
  }

  @Test
  void nullsAndForeignKeyspacesAreRefusedAndChangeNothing() {
    try (Store other = budget.open(folder.resolve("foreign"));
        Transaction transaction = store.begin();
        BulkWriter writer = BulkWriter.create(folder.resolve("bulk"))) {
      for (Object target : List.of(transaction, transaction.view(rows), writer)) {
        calls
            .withOneNull(target)
            .forEach((name, call) ->
                assertThatThrownBy(call, "%s", name).isInstanceOf(NullPointerException.class));
      }
      Keyspace foreign = other.keyspace("rows");
      assertThatIllegalArgumentException().isThrownBy(() -> transaction.view(foreign));
      assertThatIllegalArgumentException().isThrownBy(() -> transaction.delete(foreign, key(1)));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> store.ingest(Map.of(foreign, List.of())));

      transaction.commit();
      assertThat(writer.finish()).isEmpty();
    }
    assertThat(Rows.versions(rows)).containsOnlyKeys(1L);
    assertThat(folder.resolve("other")).doesNotExist();
  }

  private void assertAllThrow(String ending, Object... handles) {
    for (Object handle : handles) {
      calls
          .valid(handle, "close", "name", "sequence")
          .forEach((name, call) ->
              assertThatThrownBy(call, "%s", name)
                  .isInstanceOf(IllegalStateException.class)
                  .hasMessageEndingWith(ending));
    }
  }
}

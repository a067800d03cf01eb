package dev.varve.api;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Mistakes of the caller throw, and leave the store as it was. */
class MisuseTest extends OpenStore {
  private Calls calls;

  @BeforeEach
  void addRows() {
    rows.put(key(1), value(1, 1, 100));
    store.flush();
    rows.put(key(2), value(2, 1, 100));
    calls = new Calls(rows, folder.resolve("other"));
  }

  @Test
  void everyMethodOfEveryHandleThrowsOnceTheStoreIsClosed() {
    Snapshot snapshot = store.snapshot();
    View view = snapshot.view(rows);
    Cursor pastEnd = rows.cursor(Range.all());
    assertThat(pastEnd.seek(key(9))).isFalse();
    List<Object> handles =
        List.of(store, rows, snapshot, view, onRow(view), pastEnd, rows.cursor(Range.all()));

    store.close();

    handles.forEach(this::assertClosed);
    assertThatIllegalStateException().isThrownBy(() -> new Batch().delete(rows, key(1)));
    assertThatIllegalStateException().isThrownBy(() -> store.write(new Batch()));
    snapshot.close();
    pastEnd.close();
    store.close();
  }

  @Test
  void everyMethodOfAClosedCursorOrSnapshotThrows() {
    Snapshot snapshot = store.snapshot();
    View view = snapshot.view(rows);
    Cursor closed = onRow(rows);
    try (Cursor survivor = onRow(view)) {
      for (int twice = 0; twice < 2; twice++) {
        snapshot.close();
        closed.close();
      }

      List.of(snapshot, view, closed).forEach(this::assertClosed);
      assertThat(store.stats().openHandles()).isOne();
      assertThat(survivor.next()).isTrue();
    }
  }

  @Test
  void everyNullArgumentThrowsAndChangesNothing() {
    Batch batch = new Batch();
    try (Snapshot snapshot = store.snapshot();
        Cursor cursor = onRow(rows)) {
      Stream.of(store, rows, batch, snapshot, snapshot.view(rows), cursor, Range.class)
          .forEach(this::assertRefusesNull);
      Stream.of(Options.defaults(), KeyspaceOptions.defaults()).forEach(this::assertRefusesNull);
      assertThatNullPointerException().isThrownBy(() -> rows.getAll(Arrays.asList(key(1), null)));

      assertThat(cursor.key()).isEqualTo(key(1));
    }
    store.write(batch);
    assertThat(store.stats().openHandles()).isZero();
    reopen();
    assertThat(Rows.versions(rows)).containsOnlyKeys(1L, 2L);
  }

  @Test
  void theKeyspaceOfAnotherStoreIsRefused() {
    try (Store other = budget.open(folder.resolve("other"));
        Snapshot snapshot = store.snapshot()) {
      Keyspace foreign = other.keyspace("rows");
      Batch batch = new Batch().delete(rows, key(1));

      assertThatIllegalArgumentException().isThrownBy(() -> snapshot.view(foreign));
      assertThatIllegalArgumentException().isThrownBy(() -> batch.delete(foreign, key(2)));
      assertThatIllegalArgumentException().isThrownBy(() -> other.write(batch));

      store.write(batch);
      other.write(batch.clear().put(foreign, key(3), value(3, 1, 0)));
      assertThat(Rows.versions(rows)).containsOnlyKeys(2L);
      assertThat(Rows.versions(foreign)).containsOnlyKeys(3L);
    }
  }

  @Test
  void closeThrowsFromInsideACallback() {
    long count =
        rows.scan(
            Range.all(),
            entries -> {
              assertThatIllegalStateException().isThrownBy(store::close);
              return entries.count();
            });

    assertThat(count).isEqualTo(2);
  }

  @Test
  void aScanEndsWithItsFunction() {
    Stream<Entry> escaped = rows.scan(Range.all(), entries -> entries);
    assertThatIllegalStateException().isThrownBy(escaped::toList);
    assertThatThrownBy(() -> rows.scan(Range.all(), entries -> entries.toList().get(5)))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(store.stats().openHandles()).isZero();
  }

  @Test
  void freedAndReadOnlySegmentsAreRefused() {
    MemorySegment freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = arena.allocate(100);
    }
    MemorySegment key = MemorySegment.ofArray(key(1));
    MemorySegment buffer = MemorySegment.ofArray(new byte[100]);

    assertThatIllegalStateException().isThrownBy(() -> rows.get(key, freed));
    assertThatIllegalStateException().isThrownBy(() -> rows.get(freed, buffer));
    assertThatIllegalArgumentException().isThrownBy(() -> rows.get(key, buffer.asReadOnly()));
    assertThat(rows.get(key, buffer)).isEqualTo(100);
  }

  private void assertClosed(Object handle) {
    calls
        .valid(handle, "close", "name")
        .forEach((name, call) ->
            assertThatThrownBy(call, "%s", name)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageEndingWith("is closed"));
  }

  private void assertRefusesNull(Object target) {
    calls
        .withOneNull(target)
        .forEach((name, call) ->
            assertThatThrownBy(call, "%s", name).isInstanceOf(NullPointerException.class));
  }

  private static Cursor onRow(View view) {
    Cursor cursor = view.cursor(Range.all());
    assertThat(cursor.next()).isTrue();
    return cursor;
  }
}

package dev.varve.streams;

import dev.varve.Batch;
import dev.varve.Store;
import java.util.Arrays;

/**
 * The committed value of each row that has been written since the last commit.
 *
 * <p>An entry has the row's key, and one of these values:
 *
 * <pre>
 * | the committed value | 0 |   if the row had one
 * empty                         if it had none
 * </pre>
 */
final class UndoLog {
  private static final byte[] ABSENT = {};

  private final Store store;
  private final Rows before;
  private boolean isEmpty = true;

  UndoLog(Store store) {
    this.store = store;
    before = new Rows(store, "undo");
  }

  /** Must come before the write, so that no crash keeps the write without it. */
  void note(Rows rows, byte[] key) {
    if (isEmpty || before.latest().get(key) == null) {
      byte[] value = rows.latest().get(key);
      // One more byte tells an empty value from none.
      before.write(key, value == null ? ABSENT : Arrays.copyOf(value, value.length + 1));
      isEmpty = false;
    }
  }

  /** Adds to a commit the write that makes the rows final. */
  void clearIn(Batch commit) {
    if (!isEmpty) {
      before.clearIn(commit);
      isEmpty = true;
    }
  }

  /** Returns the rows to the last commit. If that is interrupted, it can be done again. */
  void rollBack(Rows rows) {
    boolean any = false;
    try (RowCursor cursor = before.latest().cursor(Span.ALL, true)) {
      for (byte[] key; (key = cursor.next()) != null; any = true) {
        byte[] noted = cursor.value();
        rows.write(key, noted.length == 0 ? null : Arrays.copyOf(noted, noted.length - 1));
      }
    }
    if (any) {
      store.write(before.clearIn(new Batch()));
    }
  }
}

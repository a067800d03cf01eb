package dev.varve.streams;

import dev.varve.Batch;
import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import java.util.Arrays;

/** The committed value of each row that has been written since the last commit. */
final class UndoLog {
  private static final byte[] ABSENT = {};

  private final Keyspace rows;
  private final Keyspace before;
  private boolean isEmpty = true;

  UndoLog(Keyspace rows, Keyspace before) {
    this.rows = rows;
    this.before = before;
  }

  /** Must come before the write, so that no crash keeps the write without it. */
  void note(byte[] key) {
    if (isEmpty || !before.contains(key)) {
      byte[] value = rows.get(key);
      // One more byte tells an empty value from none.
      before.put(key, value == null ? ABSENT : Arrays.copyOf(value, value.length + 1));
      isEmpty = false;
    }
  }

  /** Adds to a commit the write that makes the rows final. */
  void clearIn(Batch commit) {
    if (!isEmpty) {
      commit.deleteRange(before, Range.all());
      isEmpty = true;
    }
  }

  /** Returns the rows to the last commit. If that is interrupted, it can be done again. */
  void rollBack() {
    boolean any = false;
    try (Cursor cursor = before.cursor(Range.all())) {
      for (; cursor.next(); any = true) {
        byte[] noted = cursor.value();
        if (noted.length == 0) {
          rows.delete(cursor.key());
        } else {
          rows.put(cursor.key(), Arrays.copyOf(noted, noted.length - 1));
        }
      }
    }
    if (any) {
      before.deleteRange(Range.all());
    }
  }
}

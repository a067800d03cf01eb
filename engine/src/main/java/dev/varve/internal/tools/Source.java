package dev.varve.internal.tools;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.MemtableCursor;
import org.jspecify.annotations.Nullable;

/** Rows in key order, and the versions of each key newest first. */
interface Source extends AutoCloseable {
  /** Moves to the first or the next row. Returns false at the end, and is then not called again. */
  boolean next();

  Key key();

  Entry entry();

  /** The current entry with its value, or null if that is lost. */
  @Nullable Entry whole();

  @Override
  void close();

  /** The rows of a memtable. */
  final class Logged implements Source {
    private final MemtableCursor cursor;
    private boolean started;

    Logged(EntryTree tree) {
      cursor = new MemtableCursor().open(tree);
    }

    @Override
    public boolean next() {
      boolean found = started ? cursor.older() || cursor.next() : cursor.seek(Key.START);
      started = true;
      return found;
    }

    @Override
    public Key key() {
      return cursor.key();
    }

    @Override
    public Entry entry() {
      return cursor;
    }

    @Override
    public Entry whole() {
      return cursor;
    }

    @Override
    public void close() {}
  }
}

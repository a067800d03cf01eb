package dev.varve.internal.read;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import org.jspecify.annotations.Nullable;

/** The search for one key, with all the objects it needs, for one call at a time. */
final class Lookup {
  final Key key = new Key();
  final Destination destination = new Destination();

  private final MemtableCursor inMemory = new MemtableCursor();
  private final RunCursor onDisk;

  Lookup(TableContext context) {
    onDisk = new RunCursor(context, null);
  }

  /** Returns a cursor on the value of {@link #key} as of a sequence number, or null. */
  @Nullable EntryCursor find(ReadView view, int keyspace, long sequence) {
    long hash = KeyHash.of(key);
    for (int age = 0; age < view.memtableCount(); age++) {
      Memtable memtable = view.memtable(age);
      EntryTree tree = memtable.tree(keyspace);
      if (tree != null
          && memtable.mayContain(hash)
          && inMemory.open(tree).find(key)
          && reaches(inMemory, sequence)) {
        return unlessDeleted(inMemory);
      }
    }
    for (TableRun run : view.runs(keyspace)) {
      if (onDisk.open(run).find(key, hash) && reaches(onDisk, sequence)) {
        return unlessDeleted(onDisk);
      }
    }
    return null;
  }

  private static boolean reaches(EntryCursor versions, long sequence) {
    while (versions.sequence() > sequence) {
      if (!versions.older()) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable EntryCursor unlessDeleted(EntryCursor entry) {
    return entry.kind() == Kind.DELETE ? null : entry;
  }
}

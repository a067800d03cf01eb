package dev.varve.internal.read;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableRun;
import org.jspecify.annotations.Nullable;

/** Walks the versions of one key that a reader can see, newest first. Reusable. */
final class KeySearch {
  /** Takes the operands that a search meets. */
  @FunctionalInterface
  interface Visitor {
    /**
     * Returns whether the search is to go on beneath an operand.
     *
     * @param history that of the keyspace or of the transaction, whichever has the operand
     */
    boolean absorb(long history, Key key, Entry operand);
  }

  /** What one source had to say. */
  private enum Outcome {
    /** The cursor is on a put, a delete, or an operand that the visitor has refused. */
    FOUND,
    RANGE_DELETED,
    LOOK_FURTHER
  }

  private final MemtableCursor inMemory = new MemtableCursor();
  private final RunCursor onDisk;

  /** By the ordinal of an outcome. */
  private final @Nullable Entry[] endsOnDisk;

  KeySearch(RunCursor onDisk) {
    this.onDisk = onDisk;
    endsOnDisk = new @Nullable Entry[] {onDisk, null, null};
  }

  /** Returns the entry at which the search has ended, if it has at one. */
  @SuppressWarnings("EnumOrdinal")
  @Nullable Entry inStore(
      ReadView view, LiveKeyspace keyspace, Key key, long ceiling, Visitor visitor) {
    TableRun[] runs = view.tables().runs(keyspace);
    long hash = KeyHash.of(key);
    long history = keyspace.history();
    for (int age = 0; age < view.memtableCount(); age++) {
      Memtable memtable = view.memtable(age);
      EntryTree tree = memtable.tree(keyspace.id());
      if (tree != null) {
        boolean hasKey = memtable.mayContain(hash) && inMemory.open(tree).find(key);
        Outcome outcome =
            consult(inMemory, hasKey, tree.rangeDeletes(), history, key, ceiling, visitor);
        if (outcome != Outcome.LOOK_FURTHER) {
          return outcome == Outcome.FOUND ? inMemory : null;
        }
      }
    }
    // C2 can compile a branch that it has never seen taken into a trap that it never repairs, if
    // the branch follows as much inlined code as a table's search (JDK-8374307). Once a second run
    // appeared, each get then took 6 µs. So the tests come first, and an array gives the result.
    Outcome outcome = Outcome.LOOK_FURTHER;
    for (int i = 0; outcome == Outcome.LOOK_FURTHER && i < runs.length; i++) {
      boolean hasKey = onDisk.open(runs[i]).find(key, hash);
      outcome = consult(onDisk, hasKey, runs[i].coverage(), history, key, ceiling, visitor);
    }
    return endsOnDisk[outcome.ordinal()];
  }

  /**
   * The same among a transaction's own writes, where a range delete is returned as a tombstone. So
   * null means that the store has a say.
   */
  static @Nullable Entry inWorkspace(Workspace workspace, Key key, long ceiling, Visitor visitor) {
    if (ceiling == 0) {
      return null;
    }
    PendingCursor own = workspace.cursor();
    Outcome outcome =
        consult(
            own, own.find(key), workspace.coverage(), workspace.history(), key, ceiling, visitor);
    return outcome == Outcome.FOUND
        ? own
        : outcome == Outcome.RANGE_DELETED ? HeapEntry.tombstone(0) : null;
  }

  /** Range deletes count even where the source lacks the key: a filter speaks only of rows. */
  private static Outcome consult(
      EntryCursor versions,
      boolean hasKey,
      @Nullable Coverage coverage,
      long history,
      Key key,
      long ceiling,
      Visitor visitor) {
    long deletedAt = coverage == null ? Coverage.NOT_DELETED : coverage.deletedAt(key, ceiling);
    boolean more = hasKey && (versions.sequence() <= ceiling || versions.skipNewer(key, ceiling));
    for (; more && versions.sequence() >= deletedAt; more = versions.older()) {
      if (versions.kind() != Kind.MERGE || !visitor.absorb(history, key, versions)) {
        return Outcome.FOUND;
      }
    }
    return deletedAt == Coverage.NOT_DELETED ? Outcome.LOOK_FURTHER : Outcome.RANGE_DELETED;
  }
}

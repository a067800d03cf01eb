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
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.CachedRow;
import dev.varve.internal.table.RowFinder;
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

  /** With fewer runs than this, the processor overlaps their probes by itself. */
  private static final int MIN_RUNS = 4;

  /** How many of the last 32 searches must be deep. One that is not fetches filters in vain. */
  private static final int MIN_DEEP_SEARCHES = 24;

  private final MemtableCursor inMemory = new MemtableCursor();
  private final RowFinder onDisk;

  /** A bit for each of the latest searches among many runs, set if it reached the last run. */
  private int reachedLastRun;

  @SuppressWarnings("UnusedVariable") // Keeps the JIT from dropping the loads.
  private long fetched;

  KeySearch(RowFinder onDisk) {
    this.onDisk = onDisk;
  }

  /** Returns the entry at which the search has ended, if it has at one. */
  @Nullable Entry inStore(
      ReadView view, LiveKeyspace keyspace, Key key, long ceiling, Visitor visitor) {
    LiveVersion.Member member = view.tables().member(keyspace);
    long hash = KeyHash.of(key);
    long history = view.historyOf(keyspace);
    fetchFilters(view, member.runs(), keyspace.history(), key, hash);
    for (int age = 0; age < view.memtableCount(); age++) {
      Memtable memtable = view.memtable(age);
      EntryTree tree = memtable.tree(keyspace.id());
      if (tree != null) {
        boolean hasKey =
            inMemory.findByHint(tree, key, hash)
                || (memtable.mayContain(hash) && inMemory.open(tree).find(key));
        Outcome outcome =
            consult(hasKey ? inMemory : null, tree.rangeDeletes(), history, key, ceiling, visitor);
        if (outcome != Outcome.LOOK_FURTHER) {
          return outcome == Outcome.FOUND ? inMemory : null;
        }
      }
    }
    Entry cached = onDisk.begin(keyspace.history(), key, hash, member.id, ceiling);
    return cached != null ? cached : inRuns(member, history, key, hash, ceiling, visitor);
  }

  /**
   * While most searches go through all the runs, this loads what they will read of each filter and
   * of the row cache. These loads overlap, where those of the search would wait for memory in turn.
   */
  private void fetchFilters(ReadView view, TableRun[] runs, long keyspace, Key key, long hash) {
    boolean hasManyRuns = runs.length >= MIN_RUNS;
    boolean goesDeep = hasManyRuns && Integer.bitCount(reachedLastRun) >= MIN_DEEP_SEARCHES;
    reachedLastRun <<= hasManyRuns ? 1 : 0;
    if (!goesDeep) {
      onDisk.fetchNothing();
      return;
    }
    long sum = onDisk.fetch(runs, keyspace, key, hash);
    for (int age = 0; age < view.memtableCount(); age++) {
      sum += view.memtable(age).touch(hash);
    }
    fetched = sum;
  }

  private @Nullable Entry inRuns(
      LiveVersion.Member member, long history, Key key, long hash, long ceiling, Visitor visitor) {
    TableRun[] runs = member.runs();

    long newestIn = member.id;
    Entry newest = null;
    Outcome outcome = Outcome.LOOK_FURTHER;
    // Keep the tests that go on to the next run at the top of the loop. C2 can compile a branch
    // that it has never seen taken into a trap that it never repairs, if the branch follows as much
    // inlined code as a table's search (JDK-8374307). Once a second run appeared, each get then
    // took 6 µs.
    for (int i = 0; outcome == Outcome.LOOK_FURTHER && i < runs.length; i++) {
      reachedLastRun |= i + 1 == Math.max(MIN_RUNS, runs.length) ? 1 : 0;
      Coverage coverage = runs[i].coverage();
      newestIn = newest == null && coverage == null ? newestIn : CachedRow.NO_RUNS;
      newest = onDisk.find(runs[i], i, key, hash, newestIn, ceiling);
      outcome = consult(newest, coverage, history, key, ceiling, visitor);
    }
    return outcome == Outcome.FOUND ? newest : null;
  }

  /**
   * Searches a transaction's own writes. A range delete is returned as a tombstone, so null means
   * that the search must go on in the store.
   */
  static @Nullable Entry inWorkspace(Workspace workspace, Key key, long ceiling, Visitor visitor) {
    if (ceiling == 0) {
      return null;
    }
    PendingCursor own = workspace.cursor();
    Outcome outcome =
        consult(
            own.find(key) ? own : null,
            workspace.coverage(),
            workspace.history(),
            key,
            ceiling,
            visitor);
    return outcome == Outcome.FOUND
        ? own
        : outcome == Outcome.RANGE_DELETED ? HeapEntry.tombstone(0) : null;
  }

  /**
   * Searches one source. Its range deletes apply even if it lacks the key, since filters cover only
   * rows.
   */
  private static Outcome consult(
      @Nullable Entry newest,
      @Nullable Coverage coverage,
      long history,
      Key key,
      long ceiling,
      Visitor visitor) {
    long deletedAt = coverage == null ? Coverage.NOT_DELETED : coverage.deletedAt(key, ceiling);
    if (newest instanceof EntryCursor versions) {
      boolean more = versions.sequence() <= ceiling || versions.skipNewer(key, ceiling);
      for (; more && versions.sequence() >= deletedAt; more = versions.older()) {
        if (versions.kind() != Kind.MERGE || !visitor.absorb(history, key, versions)) {
          return Outcome.FOUND;
        }
      }
    } else if (newest != null && newest.sequence() >= deletedAt) {
      return Outcome.FOUND; // A cached row, which is visible and no operand.
    }
    return deletedAt == Coverage.NOT_DELETED ? Outcome.LOOK_FURTHER : Outcome.RANGE_DELETED;
  }
}

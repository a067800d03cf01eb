package dev.varve.internal.read;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableRun;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memtables, runs and range deletes of one view that can affect a scan, newest first. */
final class Sources {
  /**
   * The range deletes of one source.
   *
   * @param age the index of the source's cursor, or of the next older one if it has none
   */
  private record Deletes(Coverage coverage, int age, boolean hasCursor, long ceiling) {}

  final MergingCursor merged;

  private final List<Deletes> deletes = new ArrayList<>(0);
  private final long sequence;
  private final long history;

  /** That of a transaction whose writes are the first source. */
  private final @Nullable Workspace own;

  private final long ownCeiling;

  /** The source of the newest range delete over the current key, if there is one. */
  private @Nullable Deletes covering;

  private long deletedAt;

  /** The range that was last jumped, and its source. Reading it again would allocate. */
  private KeyRange jumped = KeyRange.ALL;

  private @Nullable Deletes jumpedIn;

  Sources(Scan scan, ReadView view) {
    sequence = scan.point().sequence();
    List<EntryCursor> cursors = new ArrayList<>();
    history = view.historyOf(scan.keyspace());
    ownCeiling = scan.pendingSequence();
    own = ownCeiling > 0 ? scan.workspace() : null;
    if (own != null) {
      add(cursors, own.cursor(), own.coverage(), ownCeiling);
    }
    for (int age = 0; age < view.memtableCount(); age++) {
      EntryTree tree = view.memtable(age).tree(scan.keyspace().id());
      if (tree != null) {
        add(cursors, new MemtableCursor().open(tree), tree.rangeDeletes(), sequence);
      }
    }
    for (TableRun run : view.tables().runs(scan.keyspace())) {
      EntryCursor rows =
          run.mayHoldRows(scan.range())
              ? new RunCursor(scan.context().tables(), null).open(run)
              : null;
      add(cursors, rows, run.coverage(), sequence);
    }
    merged = new MergingCursor(cursors);
  }

  boolean hasRangeDeletes() {
    return !deletes.isEmpty();
  }

  /** Feeds the current key's visible versions to a resolver, and returns the one it refused. */
  @Nullable Entry offerVersions(Resolver resolver) {
    if (!deletes.isEmpty()) {
      findDelete(merged.current().key());
    }
    for (boolean more = true; more; ) {
      EntryCursor entry = merged.current();
      Workspace writer = merged.currentAge() == 0 ? own : null;
      long ceiling = writer != null ? ownCeiling : sequence;
      if (covering != null && isDeleted(entry, covering)) {
        return null;
      } else if (entry.sequence() > ceiling) {
        more = merged.skipNewer(ceiling);
      } else if (entry.kind() == Kind.MERGE
          && resolver.absorb(writer != null ? writer.history() : history, entry.key(), entry)) {
        more = merged.older();
      } else {
        return entry;
      }
    }
    return null;
  }

  /** Whether the transaction itself has written or deleted the key that was last offered. */
  boolean hasOwnWrite() {
    return own != null && (merged.newestAge() == 0 || (covering != null && covering.age() == 0));
  }

  /** Moves to the following key. What a range delete hides in older sources is jumped, not read. */
  @SuppressWarnings("ReferenceEquality")
  boolean advance() {
    Deletes source = covering;
    if (source == null) {
      return merged.advance();
    }
    Key key = merged.current().key();
    if (source != jumpedIn || !jumped.contains(key)) {
      RangeDelete delete = source.coverage().covering(key, source.ceiling());
      if (delete == null) {
        return merged.advance(); // The transaction has rolled that delete back.
      }
      jumped = delete.range();
      jumpedIn = source;
    }
    return merged.advancePast(jumped, source.hasCursor() ? source.age() + 1 : source.age());
  }

  /** The same, but jumps a range in which the store has no row. A transaction may have one. */
  boolean advancePastStored(KeyRange gap) {
    return merged.advancePast(gap, own == null ? 0 : 1);
  }

  private void add(
      List<EntryCursor> cursors,
      @Nullable EntryCursor cursor,
      @Nullable Coverage coverage,
      long ceiling) {
    if (coverage != null) {
      deletes.add(new Deletes(coverage, cursors.size(), cursor != null, ceiling));
    }
    if (cursor != null) {
      cursors.add(cursor);
    }
  }

  private void findDelete(Key key) {
    covering = null;
    for (int i = 0; i < deletes.size() && covering == null; i++) {
      Deletes source = deletes.get(i);
      deletedAt = source.coverage().deletedAt(key, source.ceiling());
      covering = deletedAt == Coverage.NOT_DELETED ? null : source;
    }
  }

  private boolean isDeleted(Entry entry, Deletes source) {
    boolean sameSource = source.hasCursor() && merged.currentAge() == source.age();
    return sameSource ? entry.sequence() < deletedAt : merged.currentAge() >= source.age();
  }
}

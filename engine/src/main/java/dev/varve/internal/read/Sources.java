package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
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

/** Everything in one view that can have a say in a scan, newest first. */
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
  private final long firstCeiling;
  private @Nullable Deletes covering;
  private @Nullable RangeDelete delete;

  Sources(Scan scan, ReadView view) {
    sequence = scan.point().sequence();
    List<EntryCursor> cursors = new ArrayList<>();
    Workspace workspace = scan.pendingSequence() > 0 ? scan.workspace() : null;
    firstCeiling = workspace != null ? scan.pendingSequence() : sequence;
    if (workspace != null) {
      add(cursors, workspace.cursor(), workspace.coverage(), firstCeiling);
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
    do {
      EntryCursor entry = merged.current();
      if (delete != null && isDeleted(entry, delete)) {
        return null;
      }
      if (entry.sequence() <= (merged.currentAge() == 0 ? firstCeiling : sequence)
          && !resolver.absorb(entry)) {
        return entry;
      }
    } while (merged.older());
    return null;
  }

  /** Moves to the following key. What a range delete hides in older sources is jumped, not read. */
  boolean advance() {
    Deletes source = covering;
    if (delete == null || source == null) {
      return merged.advance();
    }
    return merged.advancePast(delete.range(), source.hasCursor() ? source.age() + 1 : source.age());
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
    delete = null;
    for (int i = 0; i < deletes.size() && delete == null; i++) {
      Deletes source = deletes.get(i);
      covering = source;
      delete = source.coverage().covering(key, source.ceiling());
    }
  }

  private boolean isDeleted(Entry entry, RangeDelete by) {
    Deletes source = requireNonNull(covering);
    boolean sameSource = source.hasCursor() && merged.currentAge() == source.age();
    return sameSource ? entry.sequence() < by.sequence() : merged.currentAge() >= source.age();
  }
}

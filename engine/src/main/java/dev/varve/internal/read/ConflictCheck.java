package dev.varve.internal.read;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.KeyRanges;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.memtable.NewerKeys;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of some ranges were written after a sequence number. It looks in the store itself: a
 * transaction's snapshot makes compaction keep the newer versions, so a flush can neither hide a
 * conflict nor cause a false one.
 *
 * <p>In a memtable it alternates between seeking the next newer write and the next range, so it
 * costs a search for each of whichever are fewer. Tables and blocks with nothing newer are not
 * read.
 */
final class ConflictCheck {
  /** Up to so many keys, looking each up is cheaper than looking for newer writes. */
  private static final int FEW_KEYS = 8;

  private final TableContext tables;
  private final ReadView view;
  private final long since;

  /** The caller is inside a read. */
  ConflictCheck(TableContext tables, ReadView view, long since) {
    this.tables = tables;
    this.view = view;
    this.since = since;
  }

  /** Whether it would have to read files. */
  boolean needsTables() {
    return view.version().flushed().lastSequence() > since;
  }

  /** The ranges that have changed, some perhaps more than once. */
  List<KeyRange> changed(LiveKeyspace keyspace, KeyRanges read) {
    List<KeyRange> changed = new ArrayList<>(0);
    for (int age = 0; age < view.memtableCount(); age++) {
      Memtable memtable = view.memtable(age);
      EntryTree tree = memtable.lastSequence() > since ? memtable.tree(keyspace.id()) : null;
      if (tree != null) {
        addChanged(read, range -> firstNewerRow(tree, range, read.size() <= FEW_KEYS), changed);
        RangeDeleteLog deletes = tree.rangeDeletes();
        if (deletes != null) {
          addChanged(read, range -> deletes.firstNewer(range.start(), since), changed);
        }
      }
    }
    if (needsTables()) {
      for (TableRun run : view.tables().runs(keyspace)) {
        read.inOrder().stream().filter(range -> hasChanged(run, range)).forEach(changed::add);
      }
    }
    return changed;
  }

  /**
   * Adds the read ranges that overlap a newer write. Given a range, {@code firstNewer} returns the
   * first newer range from its start on, or null if there is none. It may instead return an empty
   * range, which means that nothing before that place is newer.
   */
  private static void addChanged(
      KeyRanges read, Function<KeyRange, @Nullable KeyRange> firstNewer, List<KeyRange> changed) {
    for (int next = 0; next < read.size(); ) {
      KeyRange range = read.get(next);
      KeyRange newer = firstNewer.apply(range);
      if (newer == null) {
        return;
      }
      if (newer.overlaps(range)) {
        changed.add(range);
        next++;
      } else {
        next = newer.isEmpty() ? next + 1 : read.firstEndingAfter(newer.start());
      }
    }
  }

  private @Nullable KeyRange firstNewerRow(EntryTree tree, KeyRange range, boolean isOneOfFew) {
    if (isOneOfFew && range.isOneKey()) {
      MemtableCursor row = new MemtableCursor().open(tree);
      return row.find(range.start()) && row.sequence() > since
          ? range
          : new KeyRange(range.limit(), range.limit());
    }
    Key key = NewerKeys.first(tree, range.start(), since);
    return key == null ? null : new KeyRange(key, key.successor());
  }

  private boolean hasChanged(TableRun run, KeyRange range) {
    for (Table table : run.overlapping(range)) {
      if (table.info().maxSequence() > since
          && (new RunCursor(tables, null).open(new TableRun(List.of(table))).hasNewer(range, since)
              || table.rangeDeletes().hasNewer(range, since))) {
        return true;
      }
    }
    return false;
  }
}

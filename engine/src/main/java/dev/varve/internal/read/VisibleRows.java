package dev.varve.internal.read;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.merge.MergingCursor;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import java.util.ArrayList;
import java.util.List;

/** The rows of a range as one view shows them at one sequence number. Used only inside a read. */
final class VisibleRows {
  private final MergingCursor merged;
  private final KeyRange range;
  private final long sequence;
  private final long viewNumber;
  private boolean forward;

  VisibleRows(TableContext context, ReadView view, int keyspace, KeyRange range, long sequence) {
    this.range = range;
    this.sequence = sequence;
    this.viewNumber = view.number();
    List<EntryCursor> sources = new ArrayList<>();
    for (int age = 0; age < view.memtableCount(); age++) {
      EntryTree tree = view.memtable(age).tree(keyspace);
      if (tree != null) {
        sources.add(new MemtableCursor().open(tree));
      }
    }
    for (TableRun run : view.runs(keyspace)) {
      if (run.overlaps(range)) {
        sources.add(new RunCursor(context, null).open(run));
      }
    }
    merged = new MergingCursor(sources);
  }

  /** Whether the memory and files behind these rows may still be touched. */
  boolean belongTo(ReadView view) {
    return viewNumber == view.number();
  }

  boolean isForward() {
    return forward;
  }

  /** Moves to the first row at or after {@code target}. */
  boolean seek(Key target) {
    forward = true;
    Key start = Key.max(target, range.start());
    return start.isBefore(range.limit()) && settle(merged.seek(start));
  }

  /** Moves to the last row before {@code limit}. */
  boolean seekBefore(Key limit) {
    forward = false;
    Key end = Key.min(limit, range.limit());
    return range.start().isBefore(end) && settle(merged.seekBefore(end));
  }

  /** Moves on in the direction of the last seek. */
  boolean advance() {
    return settle(merged.advance());
  }

  EntryCursor row() {
    return merged.current();
  }

  private boolean settle(boolean positioned) {
    for (boolean onKey = positioned;
        onKey && isInRange(merged.current().key());
        onKey = merged.advance()) {
      if (merged.skipNewerThan(sequence) && merged.current().kind() != Kind.DELETE) {
        return true;
      }
    }
    return false;
  }

  private boolean isInRange(Key key) {
    return forward ? key.isBefore(range.limit()) : !key.isBefore(range.start());
  }
}

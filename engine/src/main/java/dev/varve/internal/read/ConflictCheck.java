package dev.varve.internal.read;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableRun;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for writes to what a transaction has read, made since it began. The evidence is in the
 * store itself: the transaction's read point makes compaction keep it, so no flush can hide a
 * conflict or cause a false one. Tables that hold nothing so new are not read.
 */
final class ConflictCheck {
  private final ReadContext context;
  private final ReadView view;
  private final long began;
  private final long beganAtMillis;
  private final MemtableCursor inMemory = new MemtableCursor();
  private final RunCursor onDisk;

  /** The caller is inside a read, and holds the write lock. */
  ConflictCheck(ReadContext context, ReadView view, ReadPoint point) {
    this.context = context;
    this.view = view;
    began = point.sequence();
    beganAtMillis = point.time();
    onDisk = new RunCursor(context.tables(), null);
  }

  /** Says what has changed, if anything has. */
  Optional<String> conflictIn(Workspace workspace) {
    LiveKeyspace keyspace = workspace.keyspace();
    keyspace.checkLive();
    if (workspace.earliestExpiry() != Expiry.NEVER
        || (keyspace.mayExpire() && workspace.hasRead())) {
      long now = context.time().now();
      if (workspace.earliestExpiry() <= now) {
        context.time().witness(workspace.earliestExpiry());
        return Optional.of("a row that it read in " + keyspace.name() + " has expired");
      }
      if (now < beganAtMillis) {
        return Optional.of("the clock was set back, so rows of " + keyspace.name() + " may return");
      }
    }
    if (view.sequence() == began) {
      return Optional.empty();
    }
    return Stream.concat(
            workspace.keysRead().stream().map(key -> new KeyRange(key, key.successor())),
            workspace.rangesRead().stream())
        .filter(range -> changedInMemory(keyspace, range) || changedOnDisk(keyspace, range))
        .findFirst()
        .map(range ->
            "what it read in "
                + keyspace.name()
                + " from key "
                + range.start()
                + " on has changed");
  }

  private boolean changedInMemory(LiveKeyspace keyspace, KeyRange range) {
    for (Memtable memtable : view.memtables()) {
      EntryTree tree = memtable.tree(keyspace.id());
      if (tree != null
          && memtable.lastSequence() > began
          && changed(inMemory.open(tree), tree.rangeDeletes(), range)) {
        return true;
      }
    }
    return false;
  }

  private boolean changedOnDisk(LiveKeyspace keyspace, KeyRange range) {
    for (TableRun run : view.tables().runs(keyspace)) {
      for (Table table : run.overlapping(range)) {
        if (table.info().maxSequence() > began
            && changed(onDisk.open(new TableRun(List.of(table))), table.rangeDeletes(), range)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean changed(EntryCursor rows, @Nullable Coverage deletes, KeyRange range) {
    for (boolean onKey = rows.seek(range.start());
        onKey && rows.key().isBefore(range.limit());
        onKey = rows.next()) {
      if (rows.sequence() > began) {
        return true;
      }
    }
    return deletes != null && deletes.hasNewer(range, began);
  }
}

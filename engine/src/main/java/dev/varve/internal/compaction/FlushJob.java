package dev.varve.internal.compaction;

import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.KeyspaceInfo;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes memtables out as one new top-level run for each keyspace that they touch. */
public final class FlushJob implements Job {
  private final StoreState state;
  private final List<Memtable> memtables;
  private final Retention retention;
  private final long runId;
  private final ArrayDeque<KeyspaceInfo> remaining;
  private final List<Edit.Change> added = new ArrayList<>();
  private @Nullable Rewrite rewrite;

  /** The memtables take no more writes, and stay in memory until the job is closed. */
  public FlushJob(StoreState state, List<Memtable> newestFirst) {
    this.state = state;
    this.memtables = newestFirst;
    retention =
        Retention.forFlush(state.snapshots().sequences(), newestFirst.getFirst().lastSequence());
    runId = state.directory().newFileNumber();
    remaining = new ArrayDeque<>(state.views().current().catalog().keyspaces().values());
    remaining.removeIf(keyspace -> cursors(keyspace).isEmpty());
  }

  @Override
  public Optional<Edit> step() throws IOException {
    KeyspaceInfo keyspace = remaining.peek();
    if (keyspace == null) {
      Edit edit = new Edit(added);
      added.clear();
      return Optional.of(edit);
    }
    if (rewrite == null) {
      rewrite = new Rewrite(state, keyspace, cursors(keyspace), retention);
    }
    if (!rewrite.step()) {
      for (TableInfo table : rewrite.finish()) {
        added.add(new Edit.AddTable(keyspace.id(), 0, runId, table));
        state.counters().flushBytes.add(table.fileBytes());
      }
      rewrite.close();
      rewrite = null;
      remaining.remove();
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    if (rewrite != null) {
      rewrite.close();
    }
    state.installer().abandon(new Edit(added));
    added.clear();
  }

  private List<MemtableCursor> cursors(KeyspaceInfo keyspace) {
    List<MemtableCursor> cursors = new ArrayList<>();
    for (Memtable memtable : memtables) {
      EntryTree tree = memtable.tree(keyspace.id());
      if (tree != null) {
        cursors.add(new MemtableCursor().open(tree));
      }
    }
    return cursors;
  }
}

package dev.varve.internal.compaction;

import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.rangedel.RangeDelete;
import dev.varve.internal.rangedel.RangeDeleteLog;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes memtables out as one new top-level run for each keyspace that they touch. */
public final class FlushJob implements Job {
  private final StoreState state;
  private final List<Memtable> memtables;
  private final boolean isAboveCatalog;
  private final LiveTables tables;
  private final Horizon horizon;
  private final long runId;
  private final long startNanos;
  private final ArrayDeque<LiveKeyspace> remaining;
  private final List<Edit.Change> added = new ArrayList<>();
  private @Nullable Rewrite rewrite;
  private long bytesWritten;

  /**
   * The memtables take no more writes, and stay in memory until the job is closed.
   *
   * @param isAboveCatalog whether all older writes are in the catalog's tables
   */
  public FlushJob(StoreState state, List<Memtable> newestFirst, boolean isAboveCatalog) {
    this.state = state;
    this.memtables = newestFirst;
    this.isAboveCatalog = isAboveCatalog;
    tables = state.views().current().tables();
    horizon = state.snapshots().horizon();
    runId = state.directory().newFileNumber();
    startNanos = state.clock().nanoTime();
    remaining = new ArrayDeque<>(tables.keyspaces());
    remaining.removeIf(keyspace -> trees(keyspace).isEmpty());
  }

  @Override
  public Optional<Edit> step() throws IOException {
    LiveKeyspace keyspace = remaining.peek();
    if (keyspace == null) {
      Edit edit = new Edit(added);
      added.clear();
      return Optional.of(edit);
    }
    if (rewrite == null) {
      rewrite = start(keyspace);
    }
    if (!rewrite.step()) {
      for (TableInfo table : rewrite.finish()) {
        added.add(new Edit.AddTable(keyspace.id(), 0, runId, table));
        bytesWritten += table.fileBytes();
        state.counters().flushBytes.add(table.fileBytes());
      }
      rewrite.close();
      rewrite = null;
      remaining.remove();
    }
    return Optional.empty();
  }

  @Override
  public void announce() {
    state.events().flushed(bytesWritten, state.clock().nanoTime() - startNanos);
  }

  @Override
  public void close() {
    if (rewrite != null) {
      rewrite.close();
    }
    state.installer().abandon(new Edit(added));
    added.clear();
  }

  private Rewrite start(LiveKeyspace keyspace) {
    long lastSequence = memtables.getFirst().lastSequence();
    List<MemtableCursor> cursors = new ArrayList<>();
    List<RangeDelete> rangeDeletes = new ArrayList<>();
    for (EntryTree tree : trees(keyspace)) {
      cursors.add(new MemtableCursor().open(tree));
      RangeDeleteLog log = tree.rangeDeletes();
      rangeDeletes.addAll(log == null ? List.of() : log.upTo(lastSequence));
    }
    List<Run> beneath =
        isAboveCatalog ? tables.catalog().keyspace(keyspace.id()).tree().runs() : null;
    return new Rewrite(
        state, keyspace, cursors, rangeDeletes, Retention.forFlush(horizon, lastSequence, beneath));
  }

  private List<EntryTree> trees(LiveKeyspace keyspace) {
    return memtables.stream()
        .flatMap(memtable -> Stream.ofNullable(memtable.tree(keyspace.id())))
        .toList();
  }
}

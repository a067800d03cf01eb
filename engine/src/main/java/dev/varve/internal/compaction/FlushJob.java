package dev.varve.internal.compaction;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.rangedel.RangeDelete;
import dev.varve.internal.rangedel.RangeDeleteLog;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.Run;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes memtables out as one new top-level run for each keyspace that they touch. */
public final class FlushJob implements Job {
  private final StoreState state;
  private final List<Memtable> memtables;
  private final boolean isAboveCatalog;
  private final LiveTables tables;
  private final long lastSequence;
  private final Horizon horizon;
  private final long runId;
  private final long startNanos;
  private final ArrayDeque<LiveKeyspace> remaining;
  private final List<Edit.Change> added = new ArrayList<>();
  private @Nullable Rewrite rewrite;
  private long entriesRead;
  private long tableBytes;
  private long bytesWritten;

  /**
   * The memtables take no more rows, and stay in memory until the job is closed.
   *
   * @param isAboveCatalog whether all older writes are in the catalog's tables
   */
  public FlushJob(StoreState state, List<Memtable> newestFirst, boolean isAboveCatalog) {
    this.state = state;
    this.memtables = newestFirst;
    this.isAboveCatalog = isAboveCatalog;
    tables = state.views().current().tables();
    lastSequence = newestFirst.getFirst().lastSequence();
    horizon = state.snapshots().horizon();
    runId = state.directory().newFileNumber();
    startNanos = state.clock().nanoTime();
    remaining =
        newestFirst.stream()
            .flatMap(memtable -> memtable.keyspaces().stream())
            .distinct()
            .sorted()
            .flatMap(id -> Stream.ofNullable(tables.keyspace(id.intValue())))
            .collect(Collectors.toCollection(ArrayDeque::new));
  }

  @Override
  public Optional<Edit> step() throws IOException {
    LiveKeyspace keyspace = remaining.peek();
    if (keyspace == null) {
      Optional<Edit> edit = Optional.of(new Edit(added));
      added.clear();
      return edit;
    }
    if (rewrite == null) {
      rewrite = start(keyspace);
    }
    if (!rewrite.step()) {
      Output.Files files = rewrite.finish();
      added.addAll(files.addAll(keyspace.id(), 0, runId).changes());
      keyspace.flushSize().observe(Run.bytesOf(files.tables()) / memtables.size());
      entriesRead += rewrite.entriesRead();
      tableBytes += Run.bytesOf(files.tables());
      bytesWritten += files.bytes();
      state.counters().flushBytes.add(files.bytes());
      rewrite.close();
      rewrite = null;
      remaining.remove();
    }
    return Optional.empty();
  }

  /** How many entries of the memtables it has been through. */
  public long entriesRead() {
    return entriesRead + (rewrite == null ? 0 : rewrite.entriesRead());
  }

  public long tableBytes() {
    return tableBytes;
  }

  /** The size of its tables and blob files. */
  public long fileBytes() {
    return bytesWritten;
  }

  /** Reports the flush, once its edit has been installed. */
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
    List<MemtableCursor> cursors = new ArrayList<>();
    List<RangeDelete> rangeDeletes = new ArrayList<>();
    for (EntryTree tree : trees(keyspace)) {
      cursors.add(new MemtableCursor().open(tree));
      RangeDeleteLog log = tree.rangeDeletes();
      rangeDeletes.addAll(log == null ? List.of() : log.upTo(lastSequence));
    }
    List<Run> beneath =
        isAboveCatalog ? tables.catalog().keyspace(keyspace.id()).tree().runs() : null;
    OutputFormat format =
        OutputFormat.ofFlush(
            state.terrain(tables, keyspace), rangeDeletes.isEmpty() ? span(cursors) : KeyRange.ALL);
    return new Rewrite(
        state,
        keyspace,
        cursors,
        KeyRange.ALL,
        rangeDeletes,
        Retention.forFlush(horizon, lastSequence, beneath),
        kept -> new Output(state.tables(), keyspace, format, Set.of(), kept));
  }

  private static KeyRange span(List<MemtableCursor> cursors) {
    Key start = Key.END;
    Key limit = Key.START;
    for (MemtableCursor cursor : cursors) {
      start = cursor.seek(Key.START) ? Key.min(start, cursor.key().copy()) : start;
      limit = cursor.seekBefore(Key.END) ? Key.max(limit, cursor.key().successor()) : limit;
    }
    return new KeyRange(start, limit);
  }

  private List<EntryTree> trees(LiveKeyspace keyspace) {
    return memtables.stream()
        .flatMap(memtable -> Stream.ofNullable(memtable.tree(keyspace.id())))
        .toList();
  }
}

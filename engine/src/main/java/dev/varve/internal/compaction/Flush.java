package dev.varve.internal.compaction;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.entry.RangeDeleteWindow;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.policy.OutputFormat;
import dev.varve.internal.policy.Sizes;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.table.CompactionReadahead;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.Totals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes memtables out as one new run of level 0 for each keyspace that they touch. Each keyspace
 * is a separate part of the job, and a large one is split into several by key range.
 */
public final class Flush extends Job {
  /** A part writes at least half a table's worth, since smaller parts would leave tiny tables. */
  private static final int MAX_PARTS_PER_TABLE = 2;

  private record Share(LiveKeyspace keyspace, KeyRange range) {}

  private final List<Memtable> memtables;
  private final boolean olderAreInTables;
  private final LiveVersion tables;
  private final long lastSequence;
  private final Horizon horizon;
  private final long runId;
  private final long startNanos;
  private final List<Share> shares = new ArrayList<>();
  private volatile long fileBytes;

  /**
   * The memtables take no more rows, and stay in memory until the job is closed.
   *
   * @param olderAreInTables whether all older writes are in live tables
   */
  public Flush(JobContext context, List<Memtable> newestFirst, boolean olderAreInTables) {
    super(context);
    this.memtables = newestFirst;
    this.olderAreInTables = olderAreInTables;
    tables = context.views().current().tables();
    lastSequence = newestFirst.getFirst().lastSequence();
    horizon = context.snapshots().horizon();
    runId = context.tables().directory().newFileNumber();
    startNanos = context.clock().nanoTime();
    newestFirst.stream()
        .flatMap(memtable -> memtable.keyspaces().stream())
        .distinct()
        .sorted()
        .flatMap(id -> Stream.ofNullable(tables.keyspace(id.intValue())))
        .forEach(this::divide);
  }

  public Memtable newest() {
    return memtables.getFirst();
  }

  /** The last write that it covers. The active memtable may take a range delete meanwhile. */
  public long lastSequence() {
    return lastSequence;
  }

  /** The last write that was in tables when it began. */
  public long precedingSequence() {
    return tables.version().flushed().lastSequence();
  }

  public long memtableBytes() {
    return memtables.stream().mapToLong(Memtable::usedBytes).sum();
  }

  /** The size of its tables and blob files, once it has ended. */
  public long fileBytes() {
    return fileBytes;
  }

  /** Reports the flush, once its edit has been installed. */
  public void announce() {
    context.events().flushed(fileBytes, context.clock().nanoTime() - startNanos);
  }

  @Override
  int parts() {
    return Math.max(1, shares.size());
  }

  @Override
  @Nullable Pass start(int part, List<CompactionReadahead> buffers) {
    if (shares.isEmpty()) {
      return null;
    }
    LiveKeyspace keyspace = shares.get(part).keyspace();
    List<EntryTree> trees = trees(keyspace);
    List<MemtableCursor> cursors = cursorsOn(trees);
    List<RangeDeleteLog> logs =
        trees.stream().flatMap(tree -> Stream.ofNullable(tree.rangeDeletes())).toList();
    Consumer<RangeDeleteWindow> rangeDeletes =
        window ->
            logs.forEach(log ->
                log.offerTo(window, lastSequence, it -> horizon.endOf(horizon.stripeOf(it))));

    TreeShape shape = tables.shape(keyspace);
    OutputFormat format =
        OutputFormat.ofFlush(shape, logs.isEmpty() ? span(cursors) : KeyRange.ALL);
    return new Rewrite(
        context,
        keyspace,
        new Rewrite.Sources(cursors, () -> cursorsOn(trees), rangeDeletes),
        shares.get(part).range(),
        Retention.forFlush(horizon, lastSequence, olderAreInTables ? shape.tree().runs() : null),
        () -> new Output(context.tables(), keyspace, format, Set.of()));
  }

  @Override
  Edit toEdit(List<Output.Files> files) {
    List<Edit.Change> changes = new ArrayList<>();
    Map<LiveKeyspace, Long> tableBytes = new HashMap<>();
    for (int part = 0; part < shares.size(); part++) {
      LiveKeyspace keyspace = shares.get(part).keyspace();
      changes.addAll(files.get(part).addAll(keyspace.id(), 0, runId).changes());
      tableBytes.merge(keyspace, Run.bytesOf(files.get(part).tables()), Long::sum);
    }
    tableBytes.forEach((keyspace, bytes) -> keyspace.flushSize().observe(bytes, memtables.size()));
    fileBytes = files.stream().mapToLong(Output.Files::bytes).sum();
    context.tables().counters().flushBytes.add(fileBytes);
    return new Edit(changes);
  }

  private void divide(LiveKeyspace keyspace) {
    Sizes sizes = context.sizes();
    List<EntryTree> trees = trees(keyspace);
    long tableBytes =
        Math.min(sizes.bufferBytes(), sizes.tableBytes(keyspace.settings().tuning(), Totals.NONE));
    long bytes = trees.stream().mapToLong(EntryTree::bytes).sum();
    int count = Math.clamp(MAX_PARTS_PER_TABLE * bytes / tableBytes, 1, sizes.threads());
    EntryTree largest = Collections.max(trees, Comparator.comparingLong(EntryTree::bytes));
    Key start = Key.START;
    for (int part = 1; part < count; part++) {
      Key limit = largest.keyAt((double) part / count);
      if (start.isBefore(limit)) {
        shares.add(new Share(keyspace, new KeyRange(start, limit)));
        start = limit;
      }
    }
    shares.add(new Share(keyspace, new KeyRange(start, Key.END)));
  }

  private static List<MemtableCursor> cursorsOn(List<EntryTree> trees) {
    return trees.stream().map(MemtableCursor::forFlush).toList();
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

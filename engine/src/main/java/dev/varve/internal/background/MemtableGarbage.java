package dev.varve.internal.background;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.Damage;
import dev.varve.internal.table.DamagedFiles;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.version.Totals;
import dev.varve.internal.version.Tree;
import java.util.List;
import java.util.stream.Stream;

/**
 * Decides whether flushing the active memtable early would free enough space: a tenth of the store,
 * or half a write buffer. A store that deletes a row now and then must not pay for a flush and a
 * compaction each time.
 */
public final class MemtableGarbage {
  private static final int WORTHWHILE_DIVISOR = 10;

  private final Views views;
  private final StoreTime time;
  private final DamagedFiles damage;
  private final long bufferBytes;

  public MemtableGarbage(Views views, StoreTime time, DamagedFiles damage, long bufferBytes) {
    this.views = views;
    this.time = time;
    this.damage = damage;
    this.bufferBytes = bufferBytes;
  }

  /**
   * What range deletes cover always counts. Deletes, shorter values and expired entries count only
   * once the store has been idle for a second, since in a busy store the next flush comes soon.
   */
  boolean isWorthFlushing(boolean idle) {
    return views.read(view -> {
      Memtable active = view.active();
      if (active.isFullOfRangeDeletes()) {
        return true; // The next write would flush it anyway, and weighing so many is slow.
      }
      long garbage = idle && active.hasGarbage(time::now) ? active.usedBytes() : 0;
      boolean countsDeletes = garbage > 0;
      for (long id : active.keyspaces()) {
        LiveKeyspace keyspace = view.tables().keyspace((int) id);
        EntryTree tree = active.tree((int) id);
        if (keyspace != null && tree != null) {
          if (idle && mayHideLostRows(view, keyspace, tree)) {
            return true;
          }
          garbage += rangeDeletedBytes(view, keyspace, tree);
          long deleted = countsDeletes ? tree.deletes() * meanEntryBytes(view, keyspace) : 0;
          garbage +=
              idle
                  ? Math.max(deleted, (long) view.tables().hiddenBytes(keyspace, tree).byMemtable())
                  : 0;
        }
      }
      return garbage > 0
          && garbage >= Math.min(storeBytes(view) / WORTHWHILE_DIVISOR, bufferBytes / 2);
    });
  }

  /**
   * Whether the memtable has writes over rows lost to damage. A repair sees them only once flushed.
   */
  private boolean mayHideLostRows(ReadView view, LiveKeyspace keyspace, EntryTree tree) {
    Tree tables = view.version().keyspace(keyspace.id()).tree();
    NumberMap<Damage> all = damage.all();
    MemtableCursor rows = new MemtableCursor().open(tree);
    RangeDeleteLog deletes = tree.rangeDeletes();
    return all.numbers().stream()
        .filter(tables.places()::contains)
        .flatMap(number -> Stream.ofNullable(requireNonNull(all.get(number)).lost()))
        .flatMap(lost -> lost.ranges().stream())
        .anyMatch(range ->
            (rows.seek(range.start()) && range.contains(rows.key()))
                || (deletes != null && deletes.hasNewer(range, 0)));
  }

  private static long rangeDeletedBytes(ReadView view, LiveKeyspace keyspace, EntryTree tree) {
    RangeDeleteLog deletes = tree.rangeDeletes();
    long bytes = 0;
    List<RangeDelete> pieces = deletes == null ? List.of() : deletes.pieces();
    for (KeyRange range : KeyRange.union(pieces.stream().map(RangeDelete::range).toList())) {
      for (TableRun run : view.tables().runs(keyspace)) {
        bytes += run.estimateBytes(range);
      }
    }
    return bytes;
  }

  private static long meanEntryBytes(ReadView view, LiveKeyspace keyspace) {
    Totals tables = view.version().keyspace(keyspace.id()).tree().totals();
    return tables.totalBytes() / Math.max(1, tables.entries());
  }

  private static long storeBytes(ReadView view) {
    return view.active().usedBytes()
        + view.version().keyspaces().values().stream()
            .mapToLong(it -> it.tree().totals().totalBytes())
            .sum();
  }
}

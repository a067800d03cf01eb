package dev.varve.internal.schedule;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.rangedel.RangeDeleteLog;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.tree.Totals;
import java.util.List;

/**
 * Judges whether flushing the active memtable early would free enough space to be worth it. A store
 * that deletes a row now and then must not pay a flush and a compaction for each.
 */
final class MemtableGarbage {
  private static final int WORTHWHILE_DIVISOR = 10;

  private MemtableGarbage() {}

  /**
   * Range deletes always count. The rest would go with the next flush, unless the store is idle.
   */
  static boolean isWorthFlushing(StoreState state, boolean idle) {
    return state
        .views()
        .read(view -> {
          Memtable active = view.active();
          long garbage = idle && active.hasGarbage(state.time()::now) ? active.usedBytes() : 0;
          boolean countsDeletes = garbage > 0;
          for (long id : active.keyspaces()) {
            LiveKeyspace keyspace = view.tables().keyspace((int) id);
            EntryTree tree = active.tree((int) id);
            if (keyspace != null && tree != null) {
              garbage += rangeDeletedBytes(view, keyspace, tree);
              garbage += countsDeletes ? tree.deletes() * meanEntryBytes(view, keyspace) : 0;
            }
          }
          return garbage > 0
              && garbage
                  >= Math.min(storeBytes(view) / WORTHWHILE_DIVISOR, state.bufferBytes() / 2);
        });
  }

  private static long rangeDeletedBytes(ReadView view, LiveKeyspace keyspace, EntryTree tree) {
    RangeDeleteLog deletes = tree.rangeDeletes();
    long bytes = 0;
    for (KeyRange range : deletes == null ? List.<KeyRange>of() : deletes.coveredRanges()) {
      for (TableRun run : view.tables().runs(keyspace)) {
        bytes += run.estimateBytes(range);
      }
    }
    return bytes;
  }

  private static long meanEntryBytes(ReadView view, LiveKeyspace keyspace) {
    Totals tables = view.catalog().keyspace(keyspace.id()).tree().totals();
    return tables.totalBytes() / Math.max(1, tables.entries());
  }

  private static long storeBytes(ReadView view) {
    return view.active().usedBytes()
        + view.catalog().keyspaces().values().stream()
            .mapToLong(it -> it.tree().totals().totalBytes())
            .sum();
  }
}

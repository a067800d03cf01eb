package dev.varve.internal.read;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Key;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.SeekCosts;
import dev.varve.internal.table.SeekPrefetch;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableRun;
import dev.varve.options.ReadMode;
import org.jspecify.annotations.Nullable;

/**
 * What comes before the seeks of one reader slot: counting what the runs cost them, and reading
 * their blocks from the device together. Neither changes a result.
 */
final class SeekPrelude {
  private final BatchLookahead batch;
  private final SeekPrefetch prefetch;
  private final BlockCache cache;
  private final @Nullable SeekCosts costs;
  private final boolean readsDirectly;
  private int seeks;

  /** It borrows the reads of the slot's batched gets, which are given back even after an error. */
  SeekPrelude(ReadContext context, BatchLookahead batch) {
    this.batch = batch;
    prefetch = new SeekPrefetch(context.tables(), batch.prefetch);
    cache = context.tables().cache();
    costs = context.seekCosts();
    readsDirectly = context.readMode() == ReadMode.DIRECT;
  }

  void run(Scan scan, ReadView view, Key key, boolean forward) {
    if (++seeks % SeekCosts.SAMPLING == 0 && costs != null && scan.keyspace().adapts()) {
      charge(costs, scan, view.tables().runs(scan.keyspace()), key);
    }
    // Looking first repeats the search of each index, which only a wait for the device repays.
    if (readsDirectly && cache.isCrowded()) {
      batch.isOpen = true;
      try (batch) {
        prefetch.load(view.tables().runs(scan.keyspace()), scan.range(), key, forward);
      }
    }
  }

  private void charge(SeekCosts to, Scan scan, TableRun[] runs, Key key) {
    try {
      boolean liesOverAnother = false;
      for (int run = runs.length - 1; run >= 0; run--) {
        Table table = prefetch.tableOf(runs[run], scan.range(), key);
        if (table != null && liesOverAnother) {
          to.charge(scan.keyspace(), table, prefetch.misses(key));
        }
        liesOverAnother |= table != null;
      }
    } catch (StoreException leftToTheSeek) {
      // It reports a table that cannot be read, if it needs that.
    }
  }
}

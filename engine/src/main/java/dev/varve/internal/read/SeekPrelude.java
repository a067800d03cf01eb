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
 * The work before each seek in one reader slot. It counts what the runs cost the seek, and reads
 * their blocks from the device concurrently. Neither changes the result.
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
    // Prefetching searches each index twice, which pays only if it saves a wait for the device.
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

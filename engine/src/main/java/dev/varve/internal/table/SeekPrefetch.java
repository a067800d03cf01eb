package dev.varve.internal.table;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.ReadGroup;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blocks that a seek will need from all runs at once, so that it waits for the device
 * once and not once for each run. Failures are left to the seek's own reads. Reusable.
 *
 * <p>The last run has most of the rows. If the range reaches its next block, that block is included
 * in the same read, which saves a second wait.
 */
public final class SeekPrefetch {
  private final BatchPrefetch reads;
  private final BlockWalker blocks;

  /** The direction of the extra block to read: 1 for the next, -1 for the previous, 0 for none. */
  private int reach;

  /** The caller releases {@code reads} after each call. */
  public SeekPrefetch(TableContext context, BatchPrefetch reads) {
    this.reads = reads;
    blocks = new BlockWalker(context, null, null);
  }

  /** For a seek to a key of a range, from which the cursor goes on in one direction. */
  public void load(TableRun[] runs, KeyRange range, Key key, boolean forward) {
    try {
      int missing = 0;
      for (int run = 0; run < runs.length; run++) {
        missing += isMissing(runs, run, range, key, forward) ? 1 : 0;
      }
      // A virtual thread can park for a single read, but a round of reads would block its carrier.
      if (missing > 1 && !Thread.currentThread().isVirtual() && reads.beginRound()) {
        loadTogether(runs, range, key, forward);
      } else if (missing > 0 && isMissing(runs, runs.length - 1, range, key, forward)) {
        blocks.loadAhead(reach);
      }
    } catch (StoreException leftToTheSeek) {
      // It may not need that table at all.
    }
  }

  /** The table of a run that a seek searches, or null if the key lies outside all of them. */
  public @Nullable Table tableOf(TableRun run, KeyRange range, Key key) {
    blocks.open(run);
    Table table = blocks.findTable(key);
    return table != null && table.mayHoldRows(range) ? table : null;
  }

  /** Whether the seek would read a block of the table that was last found. */
  public boolean misses(Key key) {
    return blocks.findBlock(key) && blocks.isMissing(0);
  }

  private void loadTogether(TableRun[] runs, KeyRange range, Key key, boolean forward) {
    ReadGroup group = reads.group();
    for (int run = 0; run < runs.length; run++) {
      if (isMissing(runs, run, range, key, forward)) {
        long start = blocks.missingOffset;
        long end = start + blocks.missingLength;
        if (reach != 0 && blocks.isMissing(reach)) {
          start = Math.min(start, blocks.missingOffset);
          end = Math.max(end, blocks.missingOffset + blocks.missingLength);
        }
        var _ = blocks.table().frames().addTo(group, start, (int) Math.min(end - start, 1 << 30));
      }
    }
    reads.awaitRound();
    for (int run = 0; run < runs.length; run++) {
      if (isMissing(runs, run, range, key, forward)) {
        admit(group, 0);
        if (reach != 0 && blocks.isMissing(reach)) {
          admit(group, reach);
        }
      }
    }
  }

  private void admit(ReadGroup group, int step) {
    Table table = blocks.table();
    long offset = blocks.missingOffset;
    int length = blocks.missingLength;
    int at = table.frames().findIn(group, offset, length);
    if (at != ReadGroup.MISSING) {
      long evicted = blocks.missingReference;
      blocks.link(
          step, table.index().admitData(group.page(), at, offset, length, evicted, blocks.data));
    }
  }

  private boolean isMissing(TableRun[] runs, int run, KeyRange range, Key key, boolean forward) {
    if (tableOf(runs[run], range, key) == null || !misses(key)) {
      return false;
    }
    boolean goesOn =
        run == runs.length - 1 && !blocks.spans(forward ? range.limit() : range.start());
    reach = !goesOn ? 0 : forward ? 1 : -1;
    return true;
  }
}

package dev.varve.internal.compaction;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.table.LostRows;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.Table;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Decides whether newer runs hide all the lost rows of a damaged table from every reader.
 *
 * <p>There are two proofs, and one of them must hold for the whole table. The first is that range
 * deletes cover the lost ranges. The second is that puts and deletes replace every lost key. The
 * lost keys cannot be read, but the table's summary has the sum of all its keys' hashes.
 * Subtracting the readable keys leaves the sum of the lost ones. If the newer keys in the lost
 * ranges have the same sum, they are the lost keys.
 */
final class Overwrites {
  /**
   * Up to this many newer keys may pass the table's filter without having been in the table. The
   * sum is tried with each such pair left out.
   */
  private static final int MAX_STRANGERS = 2;

  private final TableContext context;
  private final List<TableRun> newer;
  private final long seenByAll;

  Overwrites(TableContext context, List<TableRun> newestFirst, long seenByAll) {
    this.context = context;
    this.newer = newestFirst;
    this.seenByAll = seenByAll;
  }

  /** Whether the lost rows are hidden. It reads all that the newer runs have in the lost ranges. */
  boolean hide(Table table, LostRows lost) {
    try {
      return lost.ranges().stream().allMatch(range -> Coverage.covers(newer, range, seenByAll))
          || (lost.digest().isPresent()
              && makeUp(hashesOf(table, lost), lost.digest().getAsLong()));
    } catch (CorruptionException inANewerTable) {
      return false;
    }
  }

  /**
   * The sorted hashes of the newer keys that may replace lost ones. Empty if there are too many.
   */
  private long[] hashesOf(Table table, LostRows lost) {
    MergingCursor rows =
        new MergingCursor(
            newer.stream().map(run -> new RunCursor(context, null).open(run)).toList());
    LongStream.Builder hashes = LongStream.builder();
    long count = 0;
    for (KeyRange range : lost.ranges()) {
      for (boolean onKey = rows.seek(range.start());
          onKey && range.contains(rows.current().key());
          onKey = rows.advance()) {
        long hash = KeyHash.of(rows.current().key());
        if (mayHaveHad(table, rows.current().key(), hash) && replacesItsRow(rows)) {
          if (++count > lost.keys() + MAX_STRANGERS) {
            return new long[0];
          }
          hashes.add(hash);
        }
      }
    }
    return hashes.build().sorted().toArray();
  }

  private boolean replacesItsRow(MergingCursor versions) {
    do {
      if (versions.current().sequence() <= seenByAll && versions.current().kind() != Kind.MERGE) {
        return true;
      }
    } while (versions.older());
    return false;
  }

  private static boolean mayHaveHad(Table table, Key key, long hash) {
    try {
      return table.mayContain(key, hash);
    } catch (CorruptionException filterIsLostToo) {
      return true;
    }
  }

  private static boolean makeUp(long[] hashes, long digest) {
    long surplus = LongStream.of(hashes).sum() - digest;
    return hashes.length > 0
        && (surplus == 0
            || LongStream.of(hashes)
                .anyMatch(
                    hash -> hash == surplus || Arrays.binarySearch(hashes, surplus - hash) >= 0));
  }
}

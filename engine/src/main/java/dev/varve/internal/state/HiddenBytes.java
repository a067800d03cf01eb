package dev.varve.internal.state;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.MemtableCursor;
import dev.varve.internal.table.RunCursor;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.table.TableRun;
import dev.varve.internal.version.Totals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the bytes that deletes and shorter values hide in older runs, beyond what an overwrite
 * of the same size would hide. Counts of entries cannot show that, since a few deletes may hide
 * most of a store. So rows are sampled by size, and each is looked up in the newer runs.
 *
 * <p>That costs up to 64 gets and as many block reads. It is skipped if the counts show that less
 * than an eighth of the keyspace can be hidden, as they do while rows are of one size or writes are
 * few.
 */
public final class HiddenBytes {
  public static final int SAMPLES = 64;

  private static final double LEAST_SHARE = 0.125;

  /** Stands for a table's number. */
  private static final long MEMTABLE = -1;

  private final int firstQuarantined;
  private final double[] byRun;
  private final Map<Long, Double> byHider = new HashMap<>();

  /**
   * @param runs in search order
   * @param quarantined how many of the last are in quarantine. Any newer entry hides all of a row
   *     there, and no merge frees it
   * @param memtable the keyspace's writes above them, if they are to count
   */
  public HiddenBytes(
      TableContext context, List<TableRun> runs, int quarantined, @Nullable EntryTree memtable) {
    firstQuarantined = runs.size() - quarantined;
    byRun = new double[runs.size()];
    if (quarantined > 0 || mayBeWorthSampling(runs, memtable)) {
      sample(new RunCursor(context, null), runs, memtable);
    }
  }

  /** What is hidden in a run, by its place in search order. */
  public double inRun(int index) {
    return index < byRun.length ? Math.max(0, byRun[index]) : 0;
  }

  /** What each table hides, by its number. It is negative for one that has longer values. */
  public Map<Long, Double> byTable() {
    return byHider;
  }

  public double byMemtable() {
    return byHider.getOrDefault(MEMTABLE, 0.0);
  }

  /** A cheap upper bound, which assumes that each entry hides the largest row beneath it. */
  private static boolean mayBeWorthSampling(List<TableRun> runs, @Nullable EntryTree memtable) {
    Totals beneath = Totals.NONE;
    double possible = 0;
    for (TableRun run : runs.reversed()) {
      Totals own = run.totals();
      possible += own.rangeDeletes() > 0 && beneath.maxRowBytes() > 0 ? beneath.rowBytes() : 0;
      possible += Math.max(0, (double) own.entries() * beneath.maxRowBytes() - own.rowBytes());
      beneath = beneath.plus(own);
    }
    if (memtable != null) {
      possible =
          memtable.rangeDeletes() != null
              ? beneath.rowBytes()
              : (double) memtable.entries() * beneath.maxRowBytes() - memtable.bytes();
    }
    return possible > LEAST_SHARE * beneath.rowBytes();
  }

  private void sample(RunCursor cursor, List<TableRun> runs, @Nullable EntryTree memtable) {
    int first = memtable == null ? 1 : 0; // Nothing hides the newest.
    double step =
        (double) runs.stream().skip(first).mapToLong(it -> it.totals().totalBytes()).sum()
            / SAMPLES;
    double offset = step / 2;
    for (int index = first; index < runs.size(); index++) {
      TableRun run = runs.get(index);
      for (; offset < run.totals().totalBytes(); offset += step) {
        try {
          if (cursor.open(run).moveToSample((long) offset)) {
            weigh(cursor, runs, index, memtable, step);
          }
        } catch (CorruptionException leftToTheQuarantine) {
          // The row counts as live.
        }
      }
      offset -= run.totals().totalBytes();
    }
  }

  /**
   * Counts the cursor's row, which stands for {@code weight} bytes, if something newer replaces it.
   */
  private void weigh(
      RunCursor cursor,
      List<TableRun> runs,
      int index,
      @Nullable EntryTree memtable,
      double weight) {
    Key key = cursor.key().copy();
    double rowBytes = 1.0 + key.length() + cursor.valueLength();
    long hider = MEMTABLE;
    long newerBytes = memtable == null ? -1 : bytesIn(memtable, key);
    for (int newer = 0; newer < index && newerBytes < 0; newer++) {
      TableRun run = runs.get(newer);
      if (cursor.open(run).find(key, KeyHash.of(key))) {
        newerBytes = bytesOf(key, cursor);
      } else if (run.covering(key, Long.MAX_VALUE) != null) {
        newerBytes = 0;
      }
      hider = newerBytes < 0 ? hider : run.table(run.tableOf(key)).number();
    }
    if (newerBytes >= 0 && index >= firstQuarantined) {
      byRun[index] += weight;
    } else if (newerBytes >= 0) {
      double hidden = weight * Math.max(-1, 1 - newerBytes / rowBytes);
      byRun[index] += hidden;
      byHider.merge(hider, hidden, Double::sum);
    }
  }

  private static long bytesIn(EntryTree memtable, Key key) {
    MemtableCursor rows = new MemtableCursor().open(memtable);
    RangeDeleteLog deletes = memtable.rangeDeletes();
    return rows.find(key)
        ? bytesOf(key, rows)
        : deletes != null && deletes.covering(key, Long.MAX_VALUE) != null ? 0 : -1;
  }

  /**
   * The bytes that remain once a newer entry has replaced the row; -1 for an operand, which does
   * not.
   */
  private static long bytesOf(Key key, Entry newer) {
    return switch (newer.kind()) {
      case Kind.PUT -> 1L + key.length() + newer.valueLength();
      case Kind.DELETE -> 0;
      default -> -1;
    };
  }
}

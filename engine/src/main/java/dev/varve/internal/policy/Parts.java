package dev.varve.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Divides a plan by key range, so that several threads can work on it. */
public final class Parts {
  /** A smaller part would leave too many short tables at its edges. */
  private static final int MIN_TABLES_PER_PART = 2;

  /**
   * A long job has a part for each this many bytes, so that a thread that becomes free can help.
   */
  private static final long LONG_PART_BYTES = 64 << 20;

  private static final int MAX_PARTS_PER_THREAD = 8;

  private Parts() {}

  /** Ranges of about equal size that cover all keys between them, in order. */
  public static List<KeyRange> of(Plan plan, TreeShape shape, int threads) {
    int parts = count(Run.bytesOf(plan.tables()), shape.tuning().tableBytes(), threads);
    if (parts == 1 || plan.action() != Plan.Action.MERGE) {
      return List.of(KeyRange.ALL);
    }
    NavigableMap<Double, Key> seams = seams(plan, shape, parts);
    List<KeyRange> ranges = new ArrayList<>();
    Key start = Key.START;
    for (int part = 1; part < parts && !seams.isEmpty(); part++) {
      double wanted = (double) part / parts;
      double nearest =
          Collections.min(
              seams.keySet(), Comparator.comparingDouble(share -> Math.abs(share - wanted)));
      ranges.add(new KeyRange(start, requireNonNull(seams.get(nearest))));
      start = ranges.getLast().limit();
      seams.headMap(nearest, true).clear();
    }
    ranges.add(new KeyRange(start, Key.END));
    return ranges;
  }

  private static int count(long bytes, long tableBytes, int threads) {
    return Math.max(
        Math.clamp(bytes / (MIN_TABLES_PER_PART * tableBytes), 1, threads),
        Math.clamp(
            bytes / Math.max(LONG_PART_BYTES, tableBytes), 1, MAX_PARTS_PER_THREAD * threads));
  }

  /**
   * The keys at which parts can meet, by the share of the work before each. They are the table
   * boundaries of the largest input or, if it has too few tables, the output's cuts.
   */
  private static NavigableMap<Double, Key> seams(Plan plan, TreeShape shape, int parts) {
    NavigableMap<Double, Key> seams = new TreeMap<>();
    Run largest = Collections.max(plan.inputs(), Comparator.comparingLong(Run::bytes));
    List<OutputFormat.Cut> cuts =
        largest.tables().size() >= parts
            ? List.of()
            : OutputFormat.of(shape, plan.outputLevel(), plan.range()).cuts();
    if (cuts.size() > largest.tables().size()) {
      cuts.forEach(cut -> seams.put((double) seams.size() / cuts.size(), cut.key()));
    } else {
      double total = (double) largest.bytes();
      long before = 0;
      for (TableInfo table : largest.tables()) {
        seams.put(before / total, table.range().start());
        before += table.fileBytes();
      }
    }
    seams.pollFirstEntry();
    return seams;
  }
}

package dev.varve.internal.policy;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.options.Compression;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;

/**
 * How the tables for one level are written.
 *
 * @param cuts where tables should end, in key order
 */
public record OutputFormat(
    Compression compression, double filterBitsPerKey, long tableBytes, List<Cut> cuts) {
  /** Beyond this, more bits in a one-line Bloom filter hardly help. */
  private static final double MAX_USEFUL_BITS = 20;

  /** A tiered level is sparse, so its tables are kept small to keep slices narrow. */
  private static final int TIERED_TABLE_DIVISOR = 4;

  /** A table that has reached {@code minBytes} ends before {@code key}. */
  public record Cut(Key key, long minBytes) {}

  /** For the output of a plan, or the part of it within a range. */
  public static OutputFormat of(TreeShape shape, int level, KeyRange range) {
    int usual =
        Math.min(level, Ladder.LAST_LEVEL); // The quarantine is written like the last level.
    return new OutputFormat(
        shape.compressionOf(usual),
        filterBits(shape, usual),
        shape.tuning().tableBytes(),
        cuts(shape, usual, range));
  }

  /** A flush that overlaps nothing will be moved to the last level, so it is written for that. */
  public static OutputFormat ofFlush(TreeShape shape, KeyRange range) {
    boolean overlaps =
        shape.tree().runs().stream().anyMatch(run -> !run.overlapping(range).isEmpty());
    return of(shape, overlaps ? 0 : Ladder.LAST_LEVEL, range);
  }

  /**
   * The filter bits per key for one level. As the Monkey paper shows, the sum of all false-positive
   * rates is least when each is proportional to its run's size. A rate is e^(-bits ln²2), and the
   * bits of all levels average to {@code meanBits}.
   */
  public static double filterBits(Ladder ladder, int level, double meanBits) {
    double total =
        ladder.rungs().stream().mapToDouble(it -> it.meanRuns() * sizeOf(ladder, it)).sum();
    double meanLog =
        ladder.rungs().stream()
            .mapToDouble(
                it -> it.meanRuns() * sizeOf(ladder, it) / total * Math.log(sizeOf(ladder, it)))
            .sum();
    double ownLog = Math.log(sizeOf(ladder, ladder.at(level).orElse(ladder.level0())));
    double bits = meanBits + (meanLog - ownLog) / (Math.log(2) * Math.log(2));
    return Math.clamp(bits, 1, Math.max(meanBits, MAX_USEFUL_BITS));
  }

  private static double sizeOf(Ladder ladder, Ladder.Rung rung) {
    return Math.max(rung.runBytes(), ladder.level0().runBytes());
  }

  private static double filterBits(TreeShape shape, int level) {
    Tuning tuning = shape.tuning();
    if (level == Ladder.LAST_LEVEL && !tuning.hasLastLevelFilters()) {
      return 0;
    }
    return tuning.hasEvenFilters() || tuning.filterBitsPerKey() == 0
        ? tuning.filterBitsPerKey()
        : filterBits(shape.ladder(), level, tuning.filterBitsPerKey());
  }

  /**
   * Chooses where output tables end. They end where the tables of the next leveled level start, so
   * that no table there is rewritten just for the edge of a slice. The runs of a tiered level must
   * also be cut at the same keys, or each slice would overlap the next and pull it in.
   */
  private static List<Cut> cuts(TreeShape shape, int level, KeyRange range) {
    if (level == 0 || level == Ladder.LAST_LEVEL) {
      return List.of();
    }
    List<Run> grid = shape.tree().level(shape.ladder().leveledBeneath(level).level());
    List<TableInfo> tables = grid.isEmpty() ? List.of() : grid.getLast().overlapping(range);
    List<Run> siblings = shape.tree().level(level);
    long tableBytes = shape.tuning().tableBytes();
    List<Cut> cuts = new ArrayList<>();
    for (TableInfo table : tables) {
      Key start = table.range().start();
      if (shape.isLeveled(level) || siblings.stream().anyMatch(run -> run.straddles(start))) {
        cuts.add(new Cut(start, tableBytes / 2));
      } else {
        boolean startsSibling =
            siblings.stream().anyMatch(run -> !run.overlapping(table.range()).isEmpty());
        cuts.add(new Cut(start, startsSibling ? 0 : tableBytes / TIERED_TABLE_DIVISOR));
      }
    }
    return cuts;
  }
}

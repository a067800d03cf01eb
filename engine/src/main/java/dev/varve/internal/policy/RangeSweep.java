package dev.varve.internal.policy;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The progress of a compaction that the application has requested. It moves a key range down level
 * by level, a few tables at a time, so it needs little extra space and other compactions get their
 * turn. It ends even while writes go on.
 *
 * @param firstNewNumber files from this number on are newer than the request
 * @param tablesPerPlan how many tables of a run one step takes
 * @param from the keys before this have left {@code level}
 */
public record RangeSweep(
    KeyRange range, int deepestLevel, long firstNewNumber, int tablesPerPlan, int level, Key from) {
  /** A step takes two tables for each thread, so that it can be split into a part for each. */
  private static final int TABLES_PER_THREAD = 2;

  private static final int MIN_TABLES_PER_PLAN = 4;

  /** A plan, and where the sweep stands once that has been carried out. */
  public record Step(Plan plan, RangeSweep after) {}

  /** Rewrites a range into the last level. */
  public static RangeSweep toLastLevel(KeyRange range, long firstNewNumber, int threads) {
    int tables = Math.max(MIN_TABLES_PER_PLAN, TABLES_PER_THREAD * threads);
    return new RangeSweep(range, Ladder.LAST_LEVEL, firstNewNumber, tables, 0, range.start());
  }

  /** Only empties level 0. */
  public static RangeSweep ofLevel0(long firstNewNumber) {
    return new RangeSweep(KeyRange.ALL, 0, firstNewNumber, 0, 0, Key.START);
  }

  /** The sweep once it has no further step. */
  public RangeSweep ended() {
    return at(deepestLevel + 1, from);
  }

  /** The next step; empty when the sweep is done. */
  public Optional<Step> next(TreeShape shape) {
    if (level > deepestLevel) {
      return Optional.empty();
    }
    Optional<Step> step = level == 0 ? sweepLevel0(shape) : sweepLevel(shape);
    return step.or(() -> at(level + 1, range.start()).next(shape));
  }

  private Optional<Step> sweepLevel0(TreeShape shape) {
    List<Run> older =
        shape.tree().level(0).stream().filter(run -> run.id() < firstNewNumber).toList();
    if (older.stream().noneMatch(run -> run.range().overlaps(range))) {
      return Optional.empty();
    }
    // Without automatic compaction nothing drains the next level, so each of many pushes would
    // rewrite all of it. Merge runs within level 0 first.
    boolean gathers = !shape.tuning().compactsAutomatically() && older.size() >= shape.maxInputs();
    Slices slices = new Slices(shape);
    // Emptying level 0 should cost in proportion to it, and not to the whole keyspace.
    boolean sparesLast =
        deepestLevel == 0
            && shape.occupiedBeneath(0) == Ladder.LAST_LEVEL
            && shape.mayLingerAboveLast(shape.tree().bytes(0));
    Plan plan =
        gathers
            ? slices.gather(older)
            : sparesLast
                ? slices.merge(0, slices.slice(0, KeyRange.ALL), Ladder.LAST_LEVEL - 1)
                : slices.pushDown(0, range);
    return Optional.of(new Step(plan, this));
  }

  private Optional<Step> sweepLevel(TreeShape shape) {
    boolean isLast = level == Ladder.LAST_LEVEL;
    Predicate<TableInfo> isDue = table -> !isLast || table.number() < firstNewNumber;
    List<Run> runs = shape.tree().level(level);
    Optional<KeyRange> first =
        runs.stream()
            .map(run -> nextTables(run, isDue))
            .filter(tables -> !tables.isEmpty())
            .map(tables -> tables.getFirst().range().span(tables.getLast().range()))
            .min(Comparator.comparing(KeyRange::start));
    if (first.isEmpty()) {
      return Optional.empty();
    }
    KeyRange seed = first.get();
    Slices slices = new Slices(shape);
    List<Run> slice = slices.slice(level, seed);
    Plan plan = isLast ? slices.squash(level, slice) : slices.pushDown(level, seed);
    boolean leavesRuns =
        runs.stream()
            .anyMatch(run -> run.id() > slice.getFirst().id() && !run.overlapping(seed).isEmpty());
    return Optional.of(new Step(plan, leavesRuns ? this : at(level, seed.limit())));
  }

  private List<TableInfo> nextTables(Run run, Predicate<TableInfo> isDue) {
    return run.overlapping(new KeyRange(from, range.limit())).stream()
        .dropWhile(isDue.negate())
        .takeWhile(isDue)
        .limit(tablesPerPlan)
        .toList();
  }

  private RangeSweep at(int newLevel, Key newFrom) {
    return new RangeSweep(range, deepestLevel, firstNewNumber, tablesPerPlan, newLevel, newFrom);
  }
}

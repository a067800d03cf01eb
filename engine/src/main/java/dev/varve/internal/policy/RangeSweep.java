package dev.varve.internal.policy;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import dev.varve.internal.tree.Tree;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Plans a requested compaction: takes a key range down level by level, a few tables at a time, so
 * that it needs little extra space and other compactions get their turn. It ends even while writes
 * go on.
 */
public final class RangeSweep {
  private static final int TABLES_PER_PLAN = 4;

  private final LeveledPolicy policy;
  private final KeyRange range;
  private final int deepestLevel;
  private final long firstNewNumber;
  private int level;
  private Key from;

  private RangeSweep(LeveledPolicy policy, KeyRange range, int deepestLevel, long firstNewNumber) {
    this.policy = policy;
    this.range = range;
    this.deepestLevel = deepestLevel;
    this.firstNewNumber = firstNewNumber;
    this.from = range.start();
  }

  /** Rewrites a range into the last level. Files from {@code firstNewNumber} on are newer. */
  public static RangeSweep toLastLevel(LeveledPolicy policy, KeyRange range, long firstNewNumber) {
    return new RangeSweep(policy, range, LeveledPolicy.LAST_LEVEL, firstNewNumber);
  }

  /** Only empties the top level. */
  public static RangeSweep ofTopLevel(LeveledPolicy policy, long firstNewNumber) {
    return new RangeSweep(policy, KeyRange.ALL, 0, firstNewNumber);
  }

  /** The next plan, given that the last one was carried out; empty when the sweep is done. */
  public Optional<Plan> next(Tree tree) {
    for (; level <= deepestLevel; level++, from = range.start()) {
      Optional<Plan> plan = level == 0 ? sweepTop(tree) : sweepLevel(tree);
      if (plan.isPresent()) {
        return plan;
      }
    }
    return Optional.empty();
  }

  private Optional<Plan> sweepTop(Tree tree) {
    boolean due =
        tree.level(0).stream()
            .anyMatch(run -> run.id() < firstNewNumber && run.range().overlaps(range));
    return due ? Optional.of(policy.mergeTop(tree)) : Optional.empty();
  }

  private Optional<Plan> sweepLevel(Tree tree) {
    if (tree.level(level).isEmpty()) {
      return Optional.empty();
    }
    boolean isLast = level == LeveledPolicy.LAST_LEVEL;
    Predicate<TableInfo> isDue = table -> !isLast || table.number() < firstNewNumber;
    Run run = tree.level(level).getFirst();
    List<TableInfo> tables =
        run.overlapping(new KeyRange(from, range.limit())).stream()
            .dropWhile(isDue.negate())
            .takeWhile(isDue)
            .limit(TABLES_PER_PLAN)
            .toList();
    if (tables.isEmpty()) {
      return Optional.empty();
    }
    from = tables.getLast().range().limit();
    List<Run> input = List.of(new Run(run.id(), tables));

    return Optional.of(
        isLast
            ? new Plan(input, level, run.id(), Plan.Action.MERGE)
            : policy.pushDown(tree, input, level));
  }
}

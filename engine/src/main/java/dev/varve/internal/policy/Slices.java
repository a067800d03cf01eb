package dev.varve.internal.policy;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import dev.varve.options.Compression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Makes plans from <em>slices</em>. A slice is the tables of all runs of a level within a key
 * range, widened so that moving it never puts newer data beneath older data.
 */
final class Slices {
  private final TreeShape shape;
  private final Tree tree;

  Slices(TreeShape shape) {
    this.shape = shape;
    this.tree = shape.tree();
  }

  /**
   * The tables of a level that overlap a range, and all older tables that those overlap. If that is
   * too many runs for one plan, the newest are left out.
   */
  List<Run> slice(int level, KeyRange seed) {
    List<Run> slice = new ArrayList<>();
    KeyRange window = seed;
    for (Run run : tree.level(level)) {
      List<TableInfo> tables = run.overlapping(window);
      if (!tables.isEmpty()) {
        slice.add(new Run(run.id(), tables));
        window = window.span(slice.getLast().range());
      }
    }
    return slice.subList(Math.max(0, slice.size() - (shape.maxInputs() - 1)), slice.size());
  }

  /** Merges a slice into one of its own runs. */
  Plan squash(int level, List<Run> slice) {
    // The oldest run has no other table within the slice's span, so it has room for the output.
    return new Plan(slice, level, level, slice.getLast().id(), Plan.Action.MERGE);
  }

  /**
   * Merges some runs of level 0 with each other, when it has too many for one plan. It takes the
   * smallest adjacent runs, so the rewrites of a row grow with the logarithm of their number.
   */
  Plan gather(List<Run> runs) {
    int count = Math.min(shape.maxInputs(), runs.size() - (shape.maxInputs() - 1) + 1);
    List<Run> smallest =
        IntStream.rangeClosed(0, runs.size() - count)
            .mapToObj(from -> runs.subList(from, from + count))
            .min(Comparator.comparingLong(some -> some.stream().mapToLong(Run::bytes).sum()))
            .orElseThrow();
    return squash(0, smallest);
  }

  /**
   * Moves part of a slice into a gap in the older runs of its level. Such a gap appears when new
   * tables arrive above a slice while it is being merged down.
   */
  Optional<Plan> sink(int level, List<Run> slice) {
    for (Run part : slice.reversed()) {
      List<Run> older = tree.level(level).stream().filter(run -> run.id() < part.id()).toList();
      long lowest = Run.oldestClearOf(older, part.range(), part.id());
      if (lowest != part.id()) {
        return Optional.of(new Plan(List.of(part), level, level, lowest, Plan.Action.MOVE));
      }
    }
    return Optional.empty();
  }

  /** Merges a slice into a lower level, rewriting what it overlaps there if that is leveled. */
  Plan merge(int level, List<Run> slice, int outputLevel) {
    Plan alone = new Plan(slice, level, outputLevel, Plan.ON_TOP, Plan.Action.MERGE);
    if (!shape.isLeveled(outputLevel) || tree.level(outputLevel).isEmpty()) {
      return alone;
    }
    Run output = tree.level(outputLevel).getFirst();
    List<TableInfo> tables = output.tables();
    int from = output.firstEndingAfter(alone.range().start());
    int to = from + output.overlapping(alone.range()).size();
    if (from == to || level == 0) {
      // Include small neighbours, or frequent flushes of ordered keys would pile up tiny files.
      from -= from > 0 && isSmall(tables.get(from - 1).totalBytes()) ? 1 : 0;
      to += to < tables.size() && isSmall(tables.get(to).totalBytes()) ? 1 : 0;
    }
    List<Run> inputs = new ArrayList<>(slice);
    if (from < to) {
      inputs.add(new Run(output.id(), tables.subList(from, to)));
    }
    return new Plan(inputs, level, outputLevel, output.id(), Plan.Action.MERGE);
  }

  /** Moves a run, or a part of one, to a lower level as it is, if nothing is in the way. */
  Optional<Plan> move(int level, Run input, int outputLevel) {
    Compression wanted = shape.compressionOf(outputLevel);
    boolean suits =
        wanted == shape.compressionOf(level)
            || input.tables().stream().allMatch(table -> table.codec() == Codecs.idOf(wanted));
    boolean isClear =
        IntStream.rangeClosed(level + 1, outputLevel)
            .allMatch(lower -> shape.overlapBytes(lower, input.range()) == 0);
    return suits && isClear && !isSmall(input.totalBytes())
        ? Optional.of(new Plan(List.of(input), level, outputLevel, Plan.ON_TOP, Plan.Action.MOVE))
        : Optional.empty();
  }

  /**
   * Merges a range of a level into the next level that has data. Level 0 is instead merged whole
   * into its usual target, since its runs are seldom cut at the same keys.
   */
  Plan pushDown(int level, KeyRange seed) {
    return level == 0
        ? merge(0, slice(0, KeyRange.ALL), shape.levelBeneath(0))
        : merge(level, slice(level, seed), shape.occupiedBeneath(level));
  }

  private boolean isSmall(long bytes) {
    return bytes < shape.smallTableBytes();
  }
}

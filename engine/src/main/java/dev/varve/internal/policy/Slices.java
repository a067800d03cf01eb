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

/** Makes plans out of a key range of a level, so that search order stays age order. */
final class Slices {
  private final TreeShape shape;
  private final Tree tree;

  Slices(TreeShape shape) {
    this.shape = shape;
    this.tree = shape.tree();
  }

  /**
   * The tables of a level that overlap a range, and all older ones that those overlap. If there are
   * too many runs, the newest stay behind.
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
   * Merges some of the runs of level 0, which are more than one slice holds. It takes the smallest
   * neighbours, so that a row is rewritten about as often as the logarithm of their number.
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
   * Moves a part of a slice into a gap in the older runs of its level. Such a gap is left when
   * tables arrive above a slice that is on its way out.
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
      // Small neighbours come along, or frequent flushes of ordered keys would pile up tiny files.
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
   * Takes a range of a level towards the data beneath it. Level 0 goes whole, and to its usual
   * place, since its runs are seldom cut alike.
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

package dev.varve.internal.policy;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.TableInfo;
import dev.varve.internal.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A top level of flushed runs over levels of one run each. Sizes are derived from the last level,
 * which therefore holds about nine tenths of the data whatever the total.
 */
public final class LeveledPolicy {
  /** Writers wait while the top level has this many runs. */
  public static final int MAX_TOP_RUNS = 20;

  static final int LAST_LEVEL = 6;

  private static final int TOP_RUNS_TO_COMPACT = 4;
  private static final int FANOUT = 10;

  /** A plan, and how far its level is over its limit: 1 means just at it. */
  public record Choice(Plan plan, double urgency) {}

  private final long bufferBytes;
  private final long smallTableBytes;
  private final int maxTopInputs;

  /** {@code maxInputs} bounds how many runs one plan reads, since each needs a buffer. */
  public LeveledPolicy(long bufferBytes, long tableBytes, int maxInputs) {
    this.bufferBytes = bufferBytes;
    this.smallTableBytes = Math.min(bufferBytes, tableBytes) / 16;
    this.maxTopInputs = maxInputs - 1;
  }

  /** The most urgent compaction, if any is due. */
  public Optional<Choice> choose(Tree tree) {
    Optional<Plan> move = moveOldestTopRun(tree);
    if (move.isPresent()) {
      return Optional.of(new Choice(move.get(), Double.MAX_VALUE)); // It costs nothing.
    }
    int level = 0;
    double urgency = (double) tree.level(0).size() / TOP_RUNS_TO_COMPACT;
    for (int lower = 1; lower < LAST_LEVEL; lower++) {
      double fill = (double) tree.bytes(lower) / Math.max(1, targetBytes(tree, lower));
      if (fill > urgency) {
        level = lower;
        urgency = fill;
      }
    }
    if (urgency < 1) {
      return Optional.empty();
    }
    return Optional.of(
        new Choice(level == 0 ? mergeTop(tree) : pushCheapestTable(tree, level), urgency));
  }

  /** Merges the oldest runs of the top level into the level beneath. */
  Plan mergeTop(Tree tree) {
    List<Run> top = tree.level(0);
    return merge(
        tree, top.subList(Math.max(0, top.size() - maxTopInputs), top.size()), baseLevel(tree));
  }

  /** Merges tables of a level into the next one that has data, or else the last. */
  Plan pushDown(Tree tree, List<Run> upper, int level) {
    int output = level + 1;
    while (output < LAST_LEVEL && tree.level(output).isEmpty()) {
      output++;
    }
    return merge(tree, upper, output);
  }

  /** Merges inputs with what they overlap in the output level. */
  private Plan merge(Tree tree, List<Run> upper, int outputLevel) {
    Plan alone = new Plan(upper, outputLevel, runOf(tree, outputLevel), Plan.Action.MERGE);
    List<Run> inputs = new ArrayList<>(upper);
    for (Run output : tree.level(outputLevel)) {
      List<TableInfo> tables = output.tables();
      int from = output.firstEndingAfter(alone.range().start());
      int to = from + output.overlapping(alone.range()).size();
      // Small neighbours come along, or frequent flushes of ordered keys would pile up tiny files.
      from -= from > 0 && tables.get(from - 1).fileBytes() < smallTableBytes ? 1 : 0;
      to += to < tables.size() && tables.get(to).fileBytes() < smallTableBytes ? 1 : 0;
      if (from < to) {
        inputs.add(new Run(output.id(), tables.subList(from, to)));
      }
    }
    return new Plan(inputs, outputLevel, alone.outputRun(), Plan.Action.MERGE);
  }

  private Optional<Plan> moveOldestTopRun(Tree tree) {
    List<Run> top = tree.level(0);
    return top.isEmpty() ? Optional.empty() : move(tree, top.getLast(), baseLevel(tree));
  }

  private Plan pushCheapestTable(Tree tree, int level) {
    Run run = tree.level(level).getFirst();
    TableInfo cheapest =
        Collections.min(
            run.tables(),
            Comparator.comparingDouble(table ->
                (double) overlapBytes(tree, level + 1, table.range()) / table.fileBytes()));
    Run input = new Run(run.id(), List.of(cheapest));
    return move(tree, input, level + 1).orElseGet(() -> merge(tree, List.of(input), level + 1));
  }

  private Optional<Plan> move(Tree tree, Run input, int outputLevel) {
    if (input.bytes() < smallTableBytes || overlapBytes(tree, outputLevel, input.range()) > 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Plan(List.of(input), outputLevel, runOf(tree, outputLevel), Plan.Action.MOVE));
  }

  /** The level that takes the top level's data: the first with data or with room for a flush. */
  private int baseLevel(Tree tree) {
    int level = 1;
    while (level < LAST_LEVEL
        && tree.level(level).isEmpty()
        && targetBytes(tree, level) < bufferBytes) {
      level++;
    }
    return level;
  }

  /** 0 for a level that would be smaller than a flush, and so should be empty. */
  private long targetBytes(Tree tree, int level) {
    long bytes = tree.bytes(LAST_LEVEL);
    for (int below = LAST_LEVEL; below > level; below--) {
      bytes /= FANOUT;
    }
    return bytes < bufferBytes ? 0 : bytes;
  }

  private static long overlapBytes(Tree tree, int level, KeyRange range) {
    return tree.level(level).stream().mapToLong(run -> Run.bytesOf(run.overlapping(range))).sum();
  }

  private static long runOf(Tree tree, int level) {
    return tree.level(level).isEmpty() ? Plan.NEW_RUN : tree.level(level).getFirst().id();
  }
}

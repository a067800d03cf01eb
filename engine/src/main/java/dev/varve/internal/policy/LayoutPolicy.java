package dev.varve.internal.policy;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.Tree;
import dev.varve.options.Layout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the compactions that bring a tree of any shape into the shape of its layout.
 *
 * <p>Level 0 is merged whole. Any other level that is over its size passes down the slice with the
 * least overlap in the next leveled level. That keeps jobs small, and drains a level as evenly as
 * it fills. A level that the ladder does not have is emptied, which is all it takes to convert a
 * keyspace to a new layout. A run that overlaps nothing is moved and not merged, so keys that
 * arrive in order are written once.
 */
public final class LayoutPolicy {
  /** Level 0 waits while the level beneath is over this urgency, and more urgent than level 0. */
  private static final double OVERFULL = 1.25;

  /** With too many runs, a level passes data down if it is this full, and else merges in place. */
  private static final double NEARLY_FULL = 0.75;

  /** Once level 0 is this urgent, the level that it waits for goes before all others. */
  private static final double PRESSING = 3;

  /** The least urgency of a level that the ladder does not have. */
  private static final double STRAY = 2;

  /** Trying this many slices finds one as good as trying all, and bounds the cost of planning. */
  private static final int MAX_SLICES_TRIED = 256;

  /** A plan, and how far its level is over its limit: 1 means just at it. */
  public record Level0Plan(Plan plan, double urgency) {}

  private final TreeShape shape;
  private final Tree tree;
  private final Slices slices;

  public LayoutPolicy(TreeShape shape) {
    this.shape = shape;
    this.tree = shape.tree();
    this.slices = new Slices(shape);
  }

  /** Writers wait while level 0 has this many runs. Pacing keeps it well below. */
  public static int maxLevel0Runs(Layout layout) {
    return 4 * layout.levels().getFirst().runs() + 12;
  }

  /** The compaction that level 0 is due for. */
  public Optional<Level0Plan> chooseLevel0() {
    List<Run> level0 = tree.level(0);
    Optional<Plan> move =
        level0.isEmpty() ? Optional.empty() : slices.move(0, level0.getLast(), Ladder.LAST_LEVEL);
    if (move.isPresent()) {
      return Optional.of(new Level0Plan(move.get(), Double.MAX_VALUE)); // It costs nothing.
    }
    double urgency = urgency(0);
    return urgency < 1 || level0Waits()
        ? Optional.empty()
        : Optional.of(new Level0Plan(slices.pushDown(0, KeyRange.ALL), urgency));
  }

  /** The other levels that are due for a compaction, each with its urgency. */
  public SortedMap<Integer, Double> lowerLevelsDue() {
    int awaited = urgency(0) >= PRESSING && level0Waits() ? shape.levelBeneath(0) : 0;
    SortedMap<Integer, Double> due = new TreeMap<>();
    for (int level = 1; level <= Ladder.LAST_LEVEL; level++) {
      if (urgency(level) >= 1) {
        due.put(level, level == awaited ? Double.MAX_VALUE : urgency(level));
      }
    }
    return due;
  }

  /**
   * The best plan that can start for a level that is due. Empty if running plans will relieve it.
   */
  public Optional<Plan> chooseLower(int level, List<Plan> underWay, Predicate<Plan> canStart) {
    Ladder.Rung rung = shape.ladder().at(level).orElse(null);
    List<Run> runs = tree.level(level);
    if (rung != null && runs.size() > rung.shape().runs()) {
      // The most runs overlap where the newest run lies, so start there.
      return densestFirst(level, List.of(runs.getFirst()))
          .map(slice -> thin(rung, slice))
          .filter(canStart)
          .findFirst();
    }
    long leaving =
        underWay.stream()
            .filter(plan -> plan.sourceLevel() == level && plan.outputLevel() > level)
            .flatMap(plan -> plan.inputs().stream().filter(input -> plan.isFromSource(input, tree)))
            .mapToLong(Run::bytes)
            .sum();
    return rung != null && (double) (tree.bytes(level) - leaving) / rung.capacityBytes() < 1
        ? Optional.empty()
        : densestFirst(level, runs).map(slice -> drain(level, slice)).filter(canStart).findFirst();
  }

  /** Whether any level is over its limit. */
  public boolean isDue() {
    return IntStream.rangeClosed(0, Ladder.LAST_LEVEL).anyMatch(level -> urgency(level) >= 1);
  }

  /** Whether level 0 must let the level beneath drain first. Otherwise debt could pile up there. */
  private boolean level0Waits() {
    return urgency(shape.levelBeneath(0)) > Math.max(OVERFULL, urgency(0));
  }

  private double urgency(int level) {
    Ladder.Rung rung = shape.ladder().at(level).orElse(null);
    int runs = tree.level(level).size();
    if (level == Ladder.LAST_LEVEL - 1
        && runs == 1
        && shape.mayLingerAboveLast(tree.bytes(level))) {
      return 0;
    } else if (rung == null || runs == 0) {
      return runs == 0 ? 0 : Math.max(STRAY, runs);
    }
    return level == 0
        ? (double) runs / rung.shape().runs()
        : Math.max(fill(rung), runs / (rung.shape().runs() + 1.0));
  }

  private double fill(Ladder.Rung rung) {
    return rung.level() == Ladder.LAST_LEVEL ? 0 : tree.bytes(rung.level()) / rung.capacityBytes();
  }

  /**
   * Plans for a level with too many runs. It moves part of a slice into an older run if it can.
   * Otherwise it passes the slice down if the level is nearly full, or merges it within the level.
   */
  private Plan thin(Ladder.Rung rung, List<Run> slice) {
    int level = rung.level();
    return slices
        .sink(level, slice)
        .orElseGet(
            () -> fill(rung) >= NEARLY_FULL ? drain(level, slice) : slices.squash(level, slice));
  }

  private Plan drain(int level, List<Run> slice) {
    int output = shape.levelBeneath(level);
    Optional<Plan> move =
        slice.size() == 1 ? slices.move(level, slice.getFirst(), output) : Optional.empty();
    return move.orElseGet(() -> slices.merge(level, slice, output));
  }

  /**
   * The slices around the tables of some runs, those with the least overlap for their size first.
   */
  private Stream<List<Run>> densestFirst(int level, List<Run> seeds) {
    record Slice(List<Run> runs, double overlapPerByte) {}
    int stride =
        Math.ceilDiv(seeds.stream().mapToInt(run -> run.tables().size()).sum(), MAX_SLICES_TRIED);
    List<KeyRange> ranges = new ArrayList<>();
    for (Run run : seeds) {
      // Start at an offset that varies with the level's size, so that each table is tried in time.
      for (int i = (int) (tree.bytes(level) % Math.min(stride, run.tables().size()));
          i < run.tables().size();
          i += stride) {
        ranges.add(run.tables().get(i).range());
      }
    }
    ranges.sort(Comparator.comparing(KeyRange::start));
    List<Slice> found = new ArrayList<>();
    Key tried = Key.START;
    for (KeyRange seed : ranges) {
      if (tried.isBefore(seed.limit())) {
        List<Run> slice = slices.slice(level, seed);
        KeyRange range = Run.span(slice);
        tried = Key.max(seed.limit(), range.limit());
        found.add(new Slice(slice, overlapPerByte(level, slice, range)));
      }
    }
    found.sort(Comparator.comparingDouble(Slice::overlapPerByte));
    return found.stream().map(Slice::runs);
  }

  private double overlapPerByte(int level, List<Run> slice, KeyRange range) {
    if (level == Ladder.LAST_LEVEL) {
      return 0;
    }

    return (double) shape.overlapBytes(shape.ladder().leveledBeneath(level).level(), range)
        / Math.max(1, slice.stream().mapToLong(Run::bytes).sum());
  }
}

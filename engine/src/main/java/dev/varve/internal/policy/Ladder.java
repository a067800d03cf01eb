package dev.varve.internal.policy;

import dev.varve.internal.version.Tree;
import dev.varve.options.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The levels that a layout has for a given amount of data, and the target size of each. Levels are
 * numbered from the bottom, so a level keeps its number and size as others come and go above it.
 *
 * @param rungs from level 0, which takes flushes, to the last level
 */
public record Ladder(List<Rung> rungs) {
  public static final int LAST_LEVEL = Tree.QUARANTINE - 1;

  /**
   * A level in use.
   *
   * @param capacityBytes the size at which it is due to pass data down
   */
  public record Rung(int level, Layout.Level shape, double capacityBytes) {
    public boolean isTiered() {
      return shape.kind() == Layout.Kind.TIERED;
    }

    /** Whether it passes down a key range at a time. Level 0 is merged whole. */
    public boolean drainsInSlices() {
      return level != 0 && level != LAST_LEVEL;
    }

    /**
     * What the level would hold if all of it were as dense as the slice that is passed down next.
     * Slices take turns, so the next one has been filling twice as long as the average.
     */
    public double peakBytes() {
      return drainsInSlices() ? 2 * capacityBytes : capacityBytes;
    }

    /** The size of a run that covers all keys. */
    public double runBytes() {
      return isTiered() ? peakBytes() / shape.runs() : capacityBytes;
    }

    /** How many runs lie over a key, on average. */
    public double meanRuns() {
      return !isTiered() ? 1 : drainsInSlices() ? shape.runs() / 2.0 : (shape.runs() - 1) / 2.0;
    }
  }

  /**
   * Builds the ladder. Both sizes are in bytes of tables: those of one flush and of the last level.
   */
  public static Ladder of(Layout layout, double flushBytes, double lastLevelBytes) {
    Layout.Level first = layout.levels().getFirst();
    Rung level0 = new Rung(0, first, first.runs() * flushBytes);
    List<Layout.Level> lower = new ArrayList<>(layout.levels().subList(1, layout.levels().size()));
    Optional<Layout.Level> repeating = lower.stream().filter(Layout.Level::repeats).findAny();
    int repeatAt = repeating.map(lower::indexOf).orElse(0);
    repeating.ifPresent(lower::remove);

    List<Rung> rungs = climb(lower, level0, lastLevelBytes);
    // The level repeats for as long as that makes the ladder longer.
    while (repeating.isPresent() && lower.size() < LAST_LEVEL) {
      lower.add(repeatAt, repeating.get());
      List<Rung> longer = climb(lower, level0, lastLevelBytes);
      if (longer.size() <= lower.size()) {
        break;
      }
      rungs = longer;
    }
    return new Ladder(evened(rungs));
  }

  public Rung level0() {
    return rungs.getFirst();
  }

  public Rung last() {
    return rungs.getLast();
  }

  /** The rung of a level; empty if the level is not in use. */
  public Optional<Rung> at(int level) {
    return rungs.stream().filter(rung -> rung.level() == level).findAny();
  }

  /** The first rung beneath a level that is not the last. */
  public Rung beneath(int level) {
    return rungs.stream().filter(rung -> rung.level() > level).findFirst().orElseThrow();
  }

  /** The first leveled rung beneath a level that is not the last. */
  Rung leveledBeneath(int level) {
    Rung next = beneath(level);
    return next.isTiered() ? leveledBeneath(next.level()) : next;
  }

  /**
   * Enlarges the first leveled level if it is too small. Sizes are derived from the last level up,
   * so this one can be barely larger than level 0, which leaves all the growth to the next merge.
   * Two successive merges write least when each rewrites the same amount.
   */
  private static List<Rung> evened(List<Rung> rungs) {
    if (rungs.size() < 4 || rungs.get(1).isTiered()) {
      return rungs;
    }
    Rung top = rungs.get(1);
    // Level 0 is merged into this level's mean size. This level's densest slice, at twice the mean,
    // is merged into the next level's mean. This size makes the two ratios equal.
    double evenBytes = Math.sqrt(rungs.get(0).capacityBytes() * rungs.get(2).capacityBytes() / 2);
    List<Rung> evened = new ArrayList<>(rungs);
    evened.set(1, new Rung(top.level(), top.shape(), Math.max(top.capacityBytes(), evenBytes)));
    return List.copyOf(evened);
  }

  private static List<Rung> climb(List<Layout.Level> lower, Rung level0, double lastLevelBytes) {
    List<Rung> rungs = new ArrayList<>();
    rungs.add(new Rung(LAST_LEVEL, lower.getLast(), lastLevelBytes));
    for (Layout.Level shape : lower.reversed().subList(1, lower.size())) {
      Rung below = rungs.getFirst();
      Rung rung =
          new Rung(below.level() - 1, shape, below.capacityBytes() / below.shape().fanout());
      if (rung.peakBytes() < level0.capacityBytes() * breakEven(rung, below)) {
        break;
      }
      rungs.addFirst(rung);
    }
    rungs.addFirst(level0);
    return List.copyOf(rungs);
  }

  /**
   * How many times as large as level 0 a level must be, to be worth its writes. A leveled one of
   * size x and fanout f turns a merge that costs fx into two that cost x + f. That pays from x = f
   * / (f - 1), which is 1.2 for a fanout of 6. A tiered one above another saves runs but no writes,
   * so it must hold more than two merges of level 0.
   */
  private static double breakEven(Rung rung, Rung below) {
    return !rung.isTiered() ? 1.2 : below.isTiered() ? 2.5 : 1;
  }
}

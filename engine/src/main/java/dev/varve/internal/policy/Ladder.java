package dev.varve.internal.policy;

import dev.varve.internal.tree.Tree;
import dev.varve.options.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The levels that a layout comes to for an amount of data, and the size of each. They are numbered
 * from the bottom, so a level keeps its number and its size as others come and go above it.
 *
 * @param rungs from level 0, which takes flushes, to the last level
 */
public record Ladder(List<Rung> rungs) {
  public static final int LAST_LEVEL = Tree.MAX_LEVELS - 1;

  /**
   * A level in use.
   *
   * @param capacityBytes the size at which it is due to pass data down
   * @param drainsInSlices whether it passes down a key range at a time, and not all at once
   */
  public record Rung(int level, Layout.Level shape, double capacityBytes, boolean drainsInSlices) {
    public boolean isTiered() {
      return shape.kind() == Layout.Kind.TIERED;
    }

    /**
     * What the level would hold if all of it were as dense as the part that is passed down. Slices
     * go in turn, so the densest has waited twice as long as the average.
     */
    public double peakBytes() {
      return drainsInSlices ? 2 * capacityBytes : capacityBytes;
    }

    /** The size of a whole run. */
    public double runBytes() {
      return isTiered() ? peakBytes() / shape.runs() : capacityBytes;
    }

    /** How many runs lie over a key, on average over time. */
    public double meanRuns() {
      return !isTiered() ? 1 : drainsInSlices ? shape.runs() / 2.0 : (shape.runs() - 1) / 2.0;
    }

    /** The size that the fanout leaves for the level above. */
    private double bytesAbove() {
      return (isTiered() ? peakBytes() : capacityBytes) / shape.fanout();
    }

    /** Whether the level saves more writing than it costs, beneath a level 0 of this size. */
    private boolean isWorthHaving(double topBytes) {
      // The break-even points against merging level 0 straight into the next level.
      return peakBytes() >= topBytes * (!isTiered() ? 1.2 : drainsInSlices ? 1.5 : 2.5);
    }
  }

  /** Both sizes are those of tables: of one flush, and of the last level. */
  public static Ladder of(Layout layout, double flushBytes, double lastLevelBytes) {
    Layout.Level first = layout.levels().getFirst();
    Rung top = new Rung(0, first, first.runs() * flushBytes, false);
    List<Layout.Level> lower = new ArrayList<>(layout.levels().subList(1, layout.levels().size()));
    Optional<Layout.Level> repeating = lower.stream().filter(Layout.Level::repeats).findAny();
    int repeatAt = repeating.map(lower::indexOf).orElse(0);
    repeating.ifPresent(lower::remove);

    List<Rung> rungs = climb(lower, top, lastLevelBytes);
    // The level repeats for as long as that makes the ladder longer.
    while (repeating.isPresent() && lower.size() < LAST_LEVEL) {
      lower.add(repeatAt, repeating.get());
      List<Rung> longer = climb(lower, top, lastLevelBytes);
      if (longer.size() <= lower.size()) {
        break;
      }
      rungs = longer;
    }
    return new Ladder(rungs);
  }

  public Rung top() {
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

  private static List<Rung> climb(List<Layout.Level> lower, Rung top, double lastLevelBytes) {
    List<Rung> rungs = new ArrayList<>();
    rungs.add(new Rung(LAST_LEVEL, lower.getLast(), lastLevelBytes, false));
    for (Layout.Level shape : lower.reversed().subList(1, lower.size())) {
      Rung below = rungs.getFirst();
      Rung rung = new Rung(below.level() - 1, shape, below.bytesAbove(), !below.isTiered());
      if (!rung.isWorthHaving(top.capacityBytes())) {
        break;
      }
      rungs.addFirst(rung);
    }
    rungs.addFirst(top);
    return List.copyOf(rungs);
  }
}

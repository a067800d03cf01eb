package dev.varve.internal.policy;

import dev.varve.internal.version.Run;
import dev.varve.internal.version.Tree;
import java.util.Arrays;
import java.util.List;

/**
 * How far a tree exceeds the sizes of its {@link Ladder}. The unit is the bytes of flushes that
 * would cause as much compaction.
 *
 * <p>Each excess byte is weighted by the share of its rewriting that is still to come on its way to
 * the last level. So the debt falls evenly whichever compaction runs, and does not jump when a
 * level becomes due.
 */
public final class Debt {
  /**
   * The allowance is this many flushes, plus {@link #ALLOWED_SHARE} of the levels that are full.
   */
  private static final double ALLOWED_FLUSHES = 4;

  private static final double ALLOWED_SHARE = 0.15;

  /** Between this fill and 1, a level gradually comes to count as full. */
  private static final double NEARLY_FULL = 0.75;

  /**
   * A plan under way.
   *
   * @param share how much of its input it has read
   */
  public record Progress(Plan plan, double share, long bytesWritten) {}

  private final TreeShape shape;
  private final double[] weights;
  private final double[] capacities = new double[Tree.MAX_LEVELS];
  private final double[] sizes = new double[Tree.MAX_LEVELS];

  public Debt(TreeShape shape) {
    this.shape = shape;
    Ladder ladder = shape.ladder();
    weights = weights(ladder);
    Arrays.setAll(sizes, level -> (double) shape.tree().bytes(level));
    ladder.rungs().forEach(rung -> capacities[rung.level()] = rung.capacityBytes());
  }

  /**
   * The average fill of the levels while writers are paced, when the debt is 1.5 times the
   * allowance.
   */
  public static double pacedFill(Ladder ladder) {
    double[] weights = weights(ladder);
    double full =
        ladder.rungs().stream().mapToDouble(it -> weights[it.level()] * it.capacityBytes()).sum();
    return 1 + 1.5 * (ALLOWED_FLUSHES * ladder.level0().runBytes() / full + ALLOWED_SHARE);
  }

  /** The debt, less what some plans have paid so far. Negative while level 0 has room to spare. */
  public double bytes(List<Progress> underWay) {
    double[] left = sizes.clone();
    for (Progress job : underWay) {
      for (Run input : job.plan().inputs()) {
        left[levelOf(input, job.plan())] -= job.share() * input.bytes();
      }
      left[job.plan().outputLevel()] += job.bytesWritten();
    }
    // Level 0 fills and empties all the time, so its free room counts. Free room in a lower level
    // does not help the levels above it.
    double debt = left[0] - capacities[0];
    for (int level = 1; level < Ladder.LAST_LEVEL; level++) {
      debt += weights[level] * Math.max(0, left[level] - capacities[level]);
    }
    return debt;
  }

  /** The debt that a burst of writes may run up without being slowed. */
  public double allowanceBytes() {
    double full = 0;
    for (Ladder.Rung rung : shape.ladder().rungs()) {
      double fill = sizes[rung.level()] / Math.max(1, rung.capacityBytes());
      double counts =
          rung.level() == 0 ? 1 : Math.clamp((fill - NEARLY_FULL) / (1 - NEARLY_FULL), 0, 1);
      full += counts * weights[rung.level()] * rung.capacityBytes();
    }
    return ALLOWED_FLUSHES * shape.flushBytes() + ALLOWED_SHARE * full;
  }

  private static double[] weights(Ladder ladder) {
    double[] costs = new double[Tree.MAX_LEVELS];
    for (int level = Ladder.LAST_LEVEL - 1; level >= 0; level--) {
      Ladder.Rung next = ladder.beneath(level);
      Ladder.Rung own = ladder.at(level).orElse(ladder.level0());
      double rewritten = next.isTiered() ? 0 : next.peakBytes() / own.peakBytes();
      costs[level] = costs[next.level()] + 1 + rewritten;
    }
    return Arrays.stream(costs).map(cost -> cost / costs[0]).toArray();
  }

  private int levelOf(Run input, Plan plan) {
    return plan.isFromSource(input, shape.tree()) ? plan.sourceLevel() : plan.outputLevel();
  }
}

package dev.varve.planner;

import java.util.Comparator;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * The textbook costs of one level of a leveled tree, and the number of levels that each favours.
 *
 * <p>With a total fanout T (data over memtable) and n levels, each level is w = T^(1/n) times the
 * one above, and write amplification is n times the cost of a level.
 */
public enum LevelCost {
  /** w: a slice rewrites what it overlaps. */
  FANOUT(0, 1),
  /** w + 1: the slice itself is written too. */
  FANOUT_PLUS_ONE(1, 1),
  /** (w + 1) / 2: whole levels are merged, into one that is half full on average. */
  WHOLE_LEVELS(1, 2),
  /** (w - 1) / 2, as the Dostoevsky paper has it. */
  DOSTOEVSKY(-1, 2);

  private static final int NEWTON_STEPS = 20;

  private final int offset;
  private final int divisor;

  LevelCost(int offset, int divisor) {
    this.offset = offset;
    this.divisor = divisor;
  }

  /** The bytes that one level writes for each byte that enters it. */
  public double perLevel(double fanout) {
    return (fanout + offset) / divisor;
  }

  public double writeAmplification(double totalFanout, double levels) {
    return levels * perLevel(Math.pow(totalFanout, 1 / levels));
  }

  /**
   * The number of levels, whole or not, that writes least. It is empty if more are always better.
   *
   * <p>The derivative of n (w + c) is zero where w (ln w - 1) = c, so ln w = 1 + W(c / e).
   */
  public OptionalDouble bestLevels(double totalFanout) {
    return offset < 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Math.log(totalFanout) / (1 + lambertW(offset / Math.E)));
  }

  /** The whole number of levels that writes least, if each must at least double the one above. */
  public int bestWholeLevels(double totalFanout) {
    int most = Math.max(1, Math.getExponent(totalFanout));
    return IntStream.rangeClosed(1, most)
        .boxed()
        .min(Comparator.comparingDouble(levels -> writeAmplification(totalFanout, levels)))
        .orElseThrow();
  }

  /** The w for which w e^w = x, where x is not negative. */
  private static double lambertW(double x) {
    double w = Math.log1p(x);
    for (int step = 0; step < NEWTON_STEPS; step++) {
      w -= (w - x * Math.exp(-w)) / (w + 1);
    }
    return w;
  }
}

package dev.varve.internal.policy;

import dev.varve.internal.tree.Run;
import dev.varve.internal.tree.Tree;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * How far a tree is beyond its ladder, as the bytes of flushes that would make as much work.
 *
 * <p>Each byte counts by the share of its way down that is still ahead of it. So the debt falls
 * evenly with each byte that any compaction writes, and does not jump when a level becomes due.
 */
public final class Debt {
  /** The allowance is this many flushes, and this share of what the upper levels hold when full. */
  private static final double ALLOWED_FLUSHES = 4;

  private static final double ALLOWED_SHARE = 0.15;

  private final Terrain terrain;
  private final double[] weights = new double[Tree.MAX_LEVELS];
  private final double bytes;
  private final double allowanceBytes;

  public Debt(Terrain terrain) {
    this.terrain = terrain;
    Ladder ladder = terrain.ladder();
    for (int level = Ladder.LAST_LEVEL - 1; level >= 0; level--) {
      Ladder.Rung next = ladder.beneath(level);
      Ladder.Rung own = ladder.at(level).orElse(ladder.top());
      double rewritten = next.isTiered() ? 0 : next.peakBytes() / own.peakBytes();
      weights[level] = weights[next.level()] + 1 + rewritten;
    }
    double wholeWay = weights[0];
    Arrays.setAll(weights, level -> weights[level] / wholeWay);

    double full =
        ladder.rungs().stream().mapToDouble(it -> weights[it.level()] * it.capacityBytes()).sum();
    double held =
        IntStream.range(0, Tree.MAX_LEVELS)
            .mapToDouble(level -> weights[level] * terrain.tree().bytes(level))
            .sum();
    bytes = held - full;
    allowanceBytes = ALLOWED_FLUSHES * terrain.flushBytes() + ALLOWED_SHARE * full;
  }

  /** Negative if the levels have room to spare. */
  public double bytes() {
    return bytes;
  }

  /** The debt that a burst of writes may run up without being slowed. */
  public double allowanceBytes() {
    return allowanceBytes;
  }

  /** What a plan will have paid off when it is done, given what its output comes to in all. */
  public double paidBy(Plan plan, double outputBytes) {
    double before = 0;
    for (Run input : plan.inputs()) {
      boolean isInSource =
          terrain.tree().level(plan.sourceLevel()).stream().anyMatch(run -> run.id() == input.id());
      before += input.bytes() * weights[isInSource ? plan.sourceLevel() : plan.outputLevel()];
    }
    return before - outputBytes * weights[plan.outputLevel()];
  }
}

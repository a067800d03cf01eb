package dev.varve.planner;

import static dev.varve.planner.EngineConstants.NEARLY_FULL;

import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Ladder.Rung;

/**
 * One level in the steady state, in the spans and densities of {@link Uniform}.
 *
 * <p>Over any one key, a level takes arrivals from above for a period and then passes them all
 * down. Slices leave in turn, the densest first, so the one that leaves is twice as dense as the
 * level on average. That is why the level beneath costs about half its fanout.
 *
 * @param entriesPerWrite the entries that the level writes for each overwrite that reaches it
 * @param period the writes that one arrival at the next level stands for
 * @param heldSpan the writes that have arrived and not yet left, on average
 */
record Stage(
    double entriesPerWrite,
    double period,
    double heldSpan,
    double density,
    double peakDensity,
    double runs) {
  /**
   * The level of a rung.
   *
   * @param fill its size over its capacity
   * @param span the writes that each arrival stands for
   * @param arrivesWhole whether an arrival covers all keys at once. It then overfills the level
   *     before anything leaves, which lengthens the period by itself
   */
  static Stage of(
      Rung rung, double fill, double lastLevelBytes, double span, boolean arrivesWhole) {
    double capacity = fill * rung.capacityBytes() / lastLevelBytes;
    int overfill = arrivesWhole ? 1 : 0;
    if (rung.level() == 0) {
      return top(fill * rung.shape().runs(), span);
    } else if (rung.level() == Ladder.LAST_LEVEL) {
      return new Stage(1 / span, 0, 0, 1, 1, 1); // Each arrival rewrites every key.
    }
    return rung.isTiered()
        ? tiered(rung.shape().runs(), capacity, span, overfill)
        : leveled(capacity, span, overfill);
  }

  private static Stage top(double runs, double span) {
    double flush = Uniform.density(span);
    double waiting = (runs - 1) / 2.0;
    return new Stage(
        flush / span, runs * span, waiting * span, waiting * flush, (runs - 1) * flush, waiting);
  }

  /** An arrival is written once, and again whenever the runs grow too many before it is due. */
  private static Stage tiered(int runs, double capacity, double span, int overfill) {
    double arrival = Uniform.density(span);
    double room = 2 * capacity / arrival;
    double held = Math.clamp(runs - overfill, NEARLY_FULL * room, room);
    double arrivals = Math.max(1, held + overfill);
    double written = arrivals * arrival;
    for (int merged = runs + 1; merged < arrivals; merged += runs) {
      written += Math.min(1, arrivals - merged) * Uniform.density(merged * span);
    }
    double period = arrivals * span;
    return new Stage(
        written / period,
        period,
        held / 2 * span,
        held / 2 * arrival,
        capacity,
        Math.min(held, runs + 1.0) / 2);
  }

  /** An arrival is written with what it finds, less the duplicates. */
  private static Stage leveled(double capacity, double span, int overfill) {
    double filling = Uniform.spanOfMeanDensity(capacity);
    double merged = capacity + (1 - capacity) * Uniform.density(span);
    double period = Math.max(span, filling + overfill * span);
    double coverage = filling / (filling + span); // A range is empty until the next arrival.
    return new Stage(merged / span, period, filling / 2, capacity, capacity, coverage);
  }
}

package dev.varve.bench.model;

import dev.varve.internal.policy.Ladder;
import dev.varve.internal.policy.Ladder.Rung;

/**
 * One level in the steady state, in the spans and densities of {@link Uniform}. Over any one key it
 * takes a number of arrivals from above, and then passes them all down.
 *
 * @param entriesPerWrite the entries that the level writes for each overwrite that reaches it
 * @param departingSpan the writes that one arrival at the next level stands for
 * @param heldSpan the writes that have arrived and not yet left, on average
 */
record Stage(
    double entriesPerWrite,
    double departingSpan,
    double heldSpan,
    double density,
    double peakDensity,
    double runs) {

  /** The level of a rung, where each arrival stands for {@code span} writes. */
  static Stage of(Rung rung, double span, double lastLevelBytes) {
    double capacity = rung.capacityBytes() / lastLevelBytes;
    if (rung.level() == 0) {
      return top(rung.shape().runs(), span);
    } else if (rung.level() == Ladder.LAST_LEVEL) {
      return new Stage(1 / span, 0, 0, 1, 1, 1); // Each arrival rewrites every key.
    }
    return rung.isTiered() ? tiered(rung.shape().runs(), capacity, span) : leveled(capacity, span);
  }

  private static Stage top(int runs, double span) {
    double flush = Uniform.density(span);
    double waiting = (runs - 1) / 2.0;
    return new Stage(
        flush / span, runs * span, waiting * span, waiting * flush, (runs - 1) * flush, waiting);
  }

  private static Stage tiered(int runs, double capacity, double span) {
    double arrival = Uniform.density(span);
    double arrivals = 2 * capacity / arrival + 1;
    double written = arrivals * arrival;
    for (int merged = runs + 1; merged + 1 < arrivals; merged += runs) {
      written += Uniform.density(merged * span);
    }
    double period = arrivals * span;
    return new Stage(
        written / period,
        period,
        (period - span) / 2,
        capacity,
        capacity,
        Math.min(arrivals - 1, runs) / 2);
  }

  private static Stage leveled(double capacity, double span) {
    double filling = Uniform.spanOfMeanDensity(capacity);
    double merged = capacity + (1 - capacity) * Uniform.density(span);
    return new Stage(merged / span, filling + span, filling / 2, capacity, capacity, 1);
  }
}

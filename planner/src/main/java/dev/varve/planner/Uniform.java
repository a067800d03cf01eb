package dev.varve.planner;

/**
 * How many keys uniformly random writes touch. A <em>span</em> is a number of writes and a
 * <em>density</em> a number of distinct keys, both as multiples of all keys.
 */
final class Uniform {
  private Uniform() {}

  /** The density of a span of writes, once its duplicates have been merged away. */
  static double density(double span) {
    return -Math.expm1(-span);
  }

  /** The mean density of something that fills steadily, and is emptied after this span. */
  static double meanDensity(double span) {
    return 1 - density(span) / span;
  }

  /** The inverse of {@link #meanDensity}. */
  static double spanOfMeanDensity(double meanDensity) {
    return Bisection.solve(Uniform::meanDensity, meanDensity);
  }
}

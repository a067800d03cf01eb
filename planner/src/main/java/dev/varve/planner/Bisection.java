package dev.varve.planner;

import java.util.function.DoubleUnaryOperator;

/** Inverts a rising function of a positive number whose magnitude is not known. */
final class Bisection {
  private static final double LIMIT = 1e30;
  private static final int STEPS = 32;

  private Bisection() {}

  /** Where the function reaches the target; a huge or a tiny number if it never does. */
  static double solve(DoubleUnaryOperator rising, double target) {
    double low = 1 / LIMIT;
    double high = LIMIT;
    for (int step = 0; step < STEPS; step++) {
      double middle = Math.sqrt(low * high);
      if (rising.applyAsDouble(middle) < target) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }
}

package dev.varve.bench.report;

import java.util.function.DoublePredicate;

/**
 * The conclusion that a noisy figure supports. A verdict is given only if it holds throughout the
 * figure's confidence interval.
 *
 * <p>An undecided step is judged again as it gains pairs. For a true ratio at the very edge, that
 * makes a wrong verdict a little likelier than 1 in 100.
 */
public enum Verdict {
  FASTER,
  SLOWER,
  SAME,
  MET,
  MISSED,
  UNDECIDED;

  /** A smaller difference of rate counts as none. */
  public static final double THRESHOLD = 0.05;

  /** The confidence of each end of an interval. It is one-sided, as a verdict rests on one end. */
  public static final double CONFIDENCE = 0.99;

  /**
   * An allowance for the lasting difference in speed between two JVMs that run the same code, which
   * comes from their compilers and memory. Pairs of turns cannot reveal it. Together with the
   * threshold, it means that a difference below about 11% is never called faster or slower.
   */
  private static final double JVM_NOISE = 0.06;

  /** Judges pairs of turns in two JVMs. Faster and slower must also exceed {@link #JVM_NOISE}. */
  static Verdict ofPairs(Figure ratio) {
    Verdict verdict = ofRatio(ratio, THRESHOLD);
    return verdict == SAME || verdict == ofRatio(ratio.widenedBy(JVM_NOISE), THRESHOLD)
        ? verdict
        : UNDECIDED;
  }

  /** For a ratio of two rates. */
  public static Verdict ofRatio(Figure ratio, double threshold) {
    if (ratio.holds(it -> it > 1 + threshold)) {
      return FASTER;
    } else if (ratio.holds(it -> it < 1 - threshold)) {
      return SLOWER;
    }
    return ratio.holds(it -> Math.abs(it - 1) <= threshold) ? SAME : UNDECIDED;
  }

  public static Verdict ofTarget(Figure figure, DoublePredicate isMet) {
    return figure.holds(isMet) ? MET : figure.holds(isMet.negate()) ? MISSED : UNDECIDED;
  }
}

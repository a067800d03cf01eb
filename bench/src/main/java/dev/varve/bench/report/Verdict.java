package dev.varve.bench.report;

import java.util.function.DoublePredicate;

/**
 * What the noise allows one to say. One rule gives them all: a statement stands only if it holds
 * throughout a figure's confidence interval.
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

  /** That of each end of an interval, since a statement rests on one end. */
  public static final double CONFIDENCE = 0.99;

  /** Two JVMs of one build differ by up to this much for as long as they live. Pairs hide that. */
  private static final double JVM_NOISE = 0.06;

  /** For pairs of turns in two JVMs. A difference must stand beyond their own, too. */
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

package dev.varve.bench.jmh.bloom;

import java.util.Locale;
import org.openjdk.jmh.util.ListStatistics;

/** A probe's time over a comparison's, with its confidence interval. What is unknown is NaN. */
record ProbeCost(double ratio, double low, double high) {
  static final double CONFIDENCE = 0.99;

  /** The published model assumes that a probe costs fewer comparisons than this. */
  static final int BOUND = 5;

  /**
   * Takes each fork's time. The nth forks of the three cases give one ratio, so the spread of the
   * ratios holds the error of all three. An interval needs three forks.
   */
  static ProbeCost of(double[] probe, double[] comparison, double[] harness) {
    ListStatistics logs = new ListStatistics();
    int forks = Math.min(probe.length, Math.min(comparison.length, harness.length));
    for (int i = 0; i < forks; i++) {
      // If a time is no greater than the harness's, the logarithm is undefined and the ratio
      // unknown.
      logs.addValue(Math.log(probe[i] - harness[i]) - Math.log(comparison[i] - harness[i]));
    }
    double mean = Double.isFinite(logs.getMean()) ? logs.getMean() : Double.NaN;
    double error = logs.getMeanErrorAt(CONFIDENCE);
    return new ProbeCost(Math.exp(mean), Math.exp(mean - error), Math.exp(mean + error));
  }

  String verdict() {
    return high < BOUND ? "met" : low >= BOUND ? "missed" : "undecided";
  }

  String describe() {
    if (Double.isNaN(ratio)) {
      return "unknown";
    }
    String format = Double.isNaN(low) ? "%.1f" : "%.1f (%.1f to %.1f)";
    return String.format(Locale.ROOT, format, ratio, low, high);
  }
}

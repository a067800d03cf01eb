package dev.varve.bench.compare;

import dev.varve.bench.report.StepResult;
import dev.varve.bench.report.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** The uncertainty of a step's rate: the variance of its logarithm, and how well that is known. */
record Noise(double variance, double degreesOfFreedom) {

  private static final int MIN_INTERVALS = 4;
  private static final int MAX_STRETCHES = 8;

  /**
   * Estimates the noise from repeated runs if there are any, or else from the step's slices, or
   * else from its intervals. Only repeats show how runs differ from each other, which on a shared
   * machine can exceed the noise within a run. Returns empty if there is none of the three.
   */
  static Optional<Noise> of(List<StepResult> repeats) {
    StepResult step = repeats.getFirst();
    return ofMean(repeats.stream().map(StepResult::opsPerSec).toList())
        .or(() -> ofMean(step.sliceOpsPerSec()))
        .or(() -> ofIntervals(step.intervalOpsPerSec()));
  }

  /**
   * The factor by which two rates may differ by chance: a 99% bound from Welch's t-test on their
   * logarithms.
   */
  double marginBeside(Noise other) {
    double sum = variance + other.variance;
    if (sum == 0) {
      return 1;
    }
    double freedom = sum * sum / (uncertainty() + other.uncertainty());
    double t = new TDistribution(freedom).inverseCumulativeProbability(Verdict.CONFIDENCE);
    return Math.exp(t * Math.sqrt(sum));
  }

  private double uncertainty() {
    return variance * variance / degreesOfFreedom;
  }

  private static Optional<Noise> ofMean(List<Double> rates) {
    double[] logs = rates.stream().filter(rate -> rate > 0).mapToDouble(Math::log).toArray();
    return logs.length < 2
        ? Optional.empty()
        : Optional.of(new Noise(StatUtils.variance(logs) / logs.length, logs.length - 1));
  }

  /**
   * Estimates the noise from a step's intervals. Neighbouring intervals are correlated, so they are
   * pooled into a few stretches. A stall can give a rate of zero, which has no logarithm, so the
   * relative variance is used in place of the variance of the logarithms.
   */
  private static Optional<Noise> ofIntervals(List<Double> rates) {
    int intervals = rates.size();
    if (intervals < MIN_INTERVALS || rates.stream().allMatch(rate -> rate == 0)) {
      return Optional.empty();
    }
    int stretches = Math.min(intervals, MAX_STRETCHES);
    double[] means =
        IntStream.range(0, stretches)
            .mapToObj(
                i -> rates.subList(i * intervals / stretches, (i + 1) * intervals / stretches))
            .mapToDouble(stretch -> stretch.stream().mapToDouble(it -> it).average().orElseThrow())
            .toArray();
    double relativeVariance = StatUtils.variance(means) / Math.pow(StatUtils.mean(means), 2);
    return Optional.of(new Noise(relativeVariance / stretches, stretches - 1));
  }
}

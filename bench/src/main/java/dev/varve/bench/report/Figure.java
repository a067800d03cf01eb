package dev.varve.bench.report;

import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * A measured value, and how well it is known.
 *
 * @param min the lowest sample, if the value is the median of several
 * @param max the highest sample, likewise
 * @param low the lower end of the confidence interval, or null if there is no interval
 * @param high its upper end
 */
public record Figure(
    double value,
    @Nullable Double min,
    @Nullable Double max,
    @Nullable Double low,
    @Nullable Double high) {
  /** The share of samples dropped at each end, so that an outlier does not widen the interval. */
  private static final double TRIMMED_SHARE = 0.2;

  /** A count or a size, which does not depend on the machine's speed. */
  public static Figure of(double value) {
    return new Figure(value, null, null, value, value);
  }

  /**
   * The median of timings, or of their ratios. The interval is Tukey's, for the trimmed mean of
   * their logarithms.
   */
  public static Figure ofSamples(List<Double> samples) {
    double[] sorted = samples.stream().mapToDouble(it -> it).sorted().toArray();
    int count = sorted.length;
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    if (count == 1) {
      return new Figure(median, null, null, null, null);
    }
    int trimmed = (int) (count * TRIMMED_SHARE);
    int kept = count - 2 * trimmed;
    double least = sorted[trimmed];
    double greatest = sorted[count - 1 - trimmed];
    if (!(least > 0 && Double.isFinite(greatest))) {
      return new Figure(median, sorted[0], sorted[count - 1], null, null);
    }
    double[] logs =
        DoubleStream.of(sorted).map(it -> Math.log(Math.clamp(it, least, greatest))).toArray();
    double mean = StatUtils.mean(logs, trimmed, kept);
    double error = Math.sqrt(StatUtils.variance(logs) * (count - 1) / (kept * (kept - 1.0)));
    double margin =
        error * new TDistribution(kept - 1).inverseCumulativeProbability(Verdict.CONFIDENCE);
    return new Figure(
        median,
        sorted[0],
        sorted[count - 1],
        Math.min(median, Math.exp(mean - margin)),
        Math.max(median, Math.exp(mean + margin)));
  }

  /** Each sample over the one that was taken beside it. */
  public static List<Double> quotients(List<Double> above, List<Double> below) {
    return IntStream.range(0, Math.min(above.size(), below.size()))
        .mapToObj(i -> above.get(i) / below.get(i))
        .toList();
  }

  /** Whether a bound holds throughout the interval. */
  boolean holds(DoublePredicate bound) {
    return low != null && high != null && bound.test(low) && bound.test(high);
  }

  /** As in {@code 2.10x (1.90-2.40)}. */
  String format(String suffix) {
    String text = Figures.format(value) + suffix;
    return min == null || max == null
        ? text
        : "%s (%s-%s)".formatted(text, Figures.format(min), Figures.format(max));
  }

  /** Adds an independent error to each end. */
  Figure widenedBy(double error) {
    DoubleUnaryOperator factor = end -> Math.exp(Math.hypot(Math.log(end / value), error));
    return low == null || high == null
        ? this
        : new Figure(
            value, min, max, value / factor.applyAsDouble(low), value * factor.applyAsDouble(high));
  }

  public Figure times(double factor) {
    UnaryOperator<@Nullable Double> scale = it -> it == null ? null : it * factor;
    return new Figure(
        value * factor, scale.apply(min), scale.apply(max), scale.apply(low), scale.apply(high));
  }
}

package dev.varve.bench.report;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of the figures that a suite exists to show, beside what was published or aimed for.
 *
 * @param figures by engine. One that could not be measured is absent
 * @param ratio Varve's figure over the one that it is compared with, where the measure has one
 * @param reference the published figure, the model's or the target, in words
 * @param met whether the target was reached, or null if there is none or it could not be told
 */
public record Finding(
    String measure,
    String config,
    Map<String, Figure> figures,
    @Nullable Figure ratio,
    String reference,
    @Nullable Boolean met) {

  public boolean isMissed() {
    return met != null && !met;
  }

  /** A value, with the least and the greatest where it is a median over pairs of slices. */
  public record Figure(double value, @Nullable Double min, @Nullable Double max) {
    public static Figure of(double value) {
      return new Figure(value, null, null);
    }

    public static Figure of(Ratio ratio) {
      return ratio.pairs() == 1
          ? of(ratio.median())
          : new Figure(ratio.median(), ratio.min(), ratio.max());
    }

    /** As in {@code 2.10x (1.90-2.40)}. */
    String format(String suffix) {
      String text = Figures.format(value) + suffix;
      return min == null || max == null
          ? text
          : "%s (%s-%s)".formatted(text, Figures.format(min), Figures.format(max));
    }

    public Figure times(double factor) {
      return new Figure(
          value * factor, min == null ? null : min * factor, max == null ? null : max * factor);
    }
  }
}

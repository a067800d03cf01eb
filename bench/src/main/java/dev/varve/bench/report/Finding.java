package dev.varve.bench.report;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of the figures that a suite exists to show, beside what was published or aimed for.
 *
 * @param figures by engine. One that could not be measured is absent
 * @param ratio Varve's figure over the one that it is compared with, where the measure has one
 * @param reference the published figure, the model's or the target, in words
 * @param met the verdict as a boolean, and null unless it is one of those two
 * @param verdict null if there is no target or no figure, or the run is a quick one
 */
public record Finding(
    String measure,
    String config,
    String step,
    Kind kind,
    Map<String, Figure> figures,
    @Nullable Figure ratio,
    String reference,
    @Nullable Boolean met,
    @Nullable Verdict verdict) {
  /** What it is set beside. */
  public enum Kind {
    PUBLISHED,
    /** One of Varve's own. */
    TARGET,
    /** A condition for the step to be what it claims to be. */
    CHECK
  }
}

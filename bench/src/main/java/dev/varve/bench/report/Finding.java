package dev.varve.bench.report;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of the figures that a suite exists to show, beside what was published or aimed for.
 *
 * @param measure what was measured, with its unit
 * @param figures each engine's value. One that could not be measured is absent
 * @param ratio Varve's figure divided by RocksDB's, or by the peer or model that the measure names
 * @param reference the published figure, the model's or the target, in words
 * @param met true if the verdict is met, false if it is missed, and otherwise null
 * @param verdict null if there is no target or no figure. A quick run judges only checks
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

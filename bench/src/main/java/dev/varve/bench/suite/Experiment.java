package dev.varve.bench.suite;

import java.util.List;
import java.util.Set;

/** A suite: what it runs, and what it finds. {@link Suite} gives it a name. */
public interface Experiment {
  Defaults defaults(boolean quick);

  /** How much memory stores get for so much data, or 0 to take the sizes of {@link #defaults}. */
  default long memoryBytes(double dataBytes) {
    return 0;
  }

  /** Must depend on nothing but the options, since each engine's JVM derives its steps anew. */
  List<Trial> trials(RunOptions options);

  /** The options that it sets itself or has no use for, and that a user must not give. */
  default Set<String> refusedOptions() {
    return refusing("");
  }

  /** Some options, between spaces, and those for separated values, which few suites have. */
  static Set<String> refusing(String options) {
    return Set.of(("--garbage-threshold --blob-age-cutoff " + options).strip().split(" ", -1));
  }

  /** Draws what the suite exists to show from the steps that have run. */
  default void addFindings(Sheet sheet) {}
}

package dev.varve.bench.suite;

import java.util.List;
import java.util.Set;

/**
 * A benchmark suite: the steps that it runs, and the findings that it draws from them.
 *
 * <p>To add one, implement this interface and list the class in {@link Suite}. {@link Steps} has
 * the usual steps, and a new workload can be a lambda. Versions, sweeps, verdicts and reports then
 * work without further code.
 */
public interface Experiment {
  /** The sizes and settings to use where the user gives none, for a full or a quick run. */
  Defaults defaults(boolean quick);

  /** How much memory stores get for so much data, or 0 to take the sizes of {@link #defaults}. */
  default long memoryBytes(double dataBytes) {
    return 0;
  }

  /**
   * The groups of stores that are open together, each with its steps. The result must depend only
   * on the options, because each engine's JVM calls this again to learn the steps.
   */
  List<Trial> trials(RunOptions options);

  /** The options that it sets itself or has no use for, and that a user must not give. */
  default Set<String> refusedOptions() {
    return refusing("");
  }

  /**
   * Returns the given options, which are separated by spaces, and the two options for separated
   * values, which most suites refuse.
   */
  static Set<String> refusing(String options) {
    return Set.of(("--garbage-threshold --blob-age-cutoff " + options).strip().split(" ", -1));
  }

  /** Adds figures to set beside a target or a published result, from the steps that have run. */
  default void addFindings(Sheet sheet) {}
}

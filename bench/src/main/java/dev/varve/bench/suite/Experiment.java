package dev.varve.bench.suite;

import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/** The declaration of a suite. */
interface Experiment {
  Defaults defaults(boolean quick);

  /** How often its writes run by default, or empty if they run once whatever the user asks. */
  default OptionalInt pairs(boolean quick) {
    return OptionalInt.empty();
  }

  /** Must depend on nothing but the options, since each engine's JVM derives its steps anew. */
  List<Trial> trials(RunOptions options);

  /** The options that it sets itself or has no use for, and that a user must not give. */
  default Set<String> refusedOptions() {
    return Set.of("--garbage-threshold", "--blob-age-cutoff");
  }
}

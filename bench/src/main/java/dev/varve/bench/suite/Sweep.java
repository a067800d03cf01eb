package dev.varve.bench.suite;

import java.util.List;

/**
 * Runs a suite once for each value of one option. The value follows an {@code @} in the name of
 * each configuration.
 */
public record Sweep(Parameter parameter, List<Long> values) {
  /** What can be swept. */
  public enum Parameter {
    THREADS,
    /** In bytes. */
    MEMORY,
    /** In requests a second, over all threads. */
    OFFERED_LOAD
  }

  /** The end of a configuration's name, from its {@code @}. It is empty outside a sweep. */
  public static String pointOf(String config) {
    return config.replaceFirst("[^@]*", "");
  }

  Trial named(Trial trial, long value) {
    String suffix =
        "@" + (parameter == Parameter.MEMORY ? Math.round(value / 0x1p20) + "MiB" : value);
    return trial.narrowedTo(
        trial.configs().stream().map(it -> it.named(it.name() + suffix)).toList(), trial.steps());
  }
}

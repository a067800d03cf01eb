package dev.varve.streams;

import dev.varve.options.Budget;

/**
 * The names of Varve's settings in the configuration of Kafka Streams. A value of the wrong type or
 * out of range throws {@code ConfigException}, at the latest when a store is initialized. The class
 * has only constants, and so is thread-safe.
 */
public final class VarveConfig {
  /**
   * The bytes of off-heap memory that all stores of an instance share, as a {@code long} or its
   * text. From 16 MiB to 1 TiB, and by default 256 MiB.
   */
  public static final String BUDGET_BYTES = "varve.budget.bytes";

  /**
   * A {@link Budget} object, to share it with other stores. If it is given, {@link #BUDGET_BYTES}
   * has no effect.
   */
  public static final String BUDGET = "varve.budget";

  /**
   * The milliseconds that must have passed since a commit last flushed a store for the next to
   * flush it, and so to become durable at once. By default 10,000; 0 makes every commit durable.
   */
  public static final String FLUSH_INTERVAL_MS = "varve.flush.interval.ms";

  private VarveConfig() {}
}

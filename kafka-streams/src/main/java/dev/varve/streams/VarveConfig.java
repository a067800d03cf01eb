package dev.varve.streams;

import dev.varve.options.Budget;

/** The names of Varve's settings in the configuration of Kafka Streams. */
public final class VarveConfig {
  /** The off-heap memory that all stores of an instance share. By default 256 MiB. */
  public static final String BUDGET_BYTES = "varve.budget.bytes";

  /** A {@link Budget} object in place of {@link #BUDGET_BYTES}, to share it with other stores. */
  public static final String BUDGET = "varve.budget";

  /**
   * How much time must have passed since a store's last flush for a commit to flush it, and so to
   * become durable at once. By default 10,000; 0 makes every commit durable.
   */
  public static final String FLUSH_INTERVAL_MS = "varve.flush.interval.ms";

  private VarveConfig() {}
}

package dev.varve.bench.engine;

/**
 * The bounds of Varve's options, within which the lab keeps every engine. A test checks that they
 * match the engine's.
 */
public final class VarveLimits {
  public static final long MIN_BUDGET_BYTES = 16L << 20;
  public static final long MAX_BUDGET_BYTES = 1L << 40;
  public static final int MIN_SEPARATED_BYTES = 32;
  public static final int MAX_FILTER_PREFIX_BYTES = 1024;

  private VarveLimits() {}
}

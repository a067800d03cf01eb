package dev.varve.cli;

import java.util.function.Supplier;

/** The arguments parse, but cannot be carried out. The message names the cause. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
  }

  /** Names the option whose value the engine refuses. */
  static <T> T blaming(String option, Supplier<T> use) {
    try {
      return use.get();
    } catch (IllegalArgumentException e) {
      throw new UsageException(option + ": " + e.getMessage());
    }
  }

  static void requireBetween(String option, long value, long min, long max) {
    require(min <= value && value <= max, option + " must be from " + min + " to " + max);
  }

  static void require(boolean condition, String message) {
    if (!condition) {
      throw new UsageException(message);
    }
  }
}

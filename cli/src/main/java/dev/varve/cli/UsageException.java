package dev.varve.cli;

/** The arguments parse, but cannot be carried out. The message names the cause. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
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

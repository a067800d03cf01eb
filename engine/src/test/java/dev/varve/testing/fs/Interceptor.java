package dev.varve.testing.fs;

/**
 * Decides the fate of each operation before it runs.
 *
 * <p>It is called on the operation's thread with no lock held, so it may block that thread, take a
 * crash image or halt the file system.
 */
@FunctionalInterface
public interface Interceptor {
  Interceptor NONE = _ -> Outcome.PROCEED;

  /** What becomes of an operation. A close releases its descriptor whatever the outcome. */
  enum Outcome {
    PROCEED,
    /** Throws an {@code IOException} with no effect, except that a file sync loses its data. */
    FAIL_BEFORE,
    /** Takes effect, then throws an {@code IOException}. */
    FAIL_AFTER,
    /** As {@link #FAIL_BEFORE}, with a {@code NoSpaceException}. */
    NO_SPACE
  }

  Outcome intercept(Operation operation);

  /** Gives the operation with this index the outcome, and lets all others proceed. */
  static Interceptor at(long index, Outcome outcome) {
    return operation -> operation.index() == index ? outcome : Outcome.PROCEED;
  }

  /** Gives the outcome to the operation with this index and to all after it. */
  static Interceptor from(long index, Outcome outcome) {
    return operation -> operation.index() >= index ? outcome : Outcome.PROCEED;
  }

  /** Gives the outcome to every operation of one kind. */
  static Interceptor on(Operation.Kind kind, Outcome outcome) {
    return operation -> operation.kind() == kind ? outcome : Outcome.PROCEED;
  }
}

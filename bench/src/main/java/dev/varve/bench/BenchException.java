package dev.varve.bench;

/** A run cannot start or go on. The message is one line, written for the user. */
public final class BenchException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  public BenchException(String message) {
    super(message);
  }

  public BenchException(String message, Throwable cause) {
    super(message, cause);
  }
}

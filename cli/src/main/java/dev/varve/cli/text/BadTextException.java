package dev.varve.cli.text;

/** The input cannot be loaded as it is. The message names the place and the cause. */
public final class BadTextException extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadTextException(String source, long line, String cause) {
    super(source + ", line " + line + ": " + cause);
  }

  /** For a cause that is said of the whole input. */
  BadTextException(String source, String cause) {
    super(source + " " + cause);
  }
}

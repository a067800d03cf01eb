package dev.varve.error;

/** A transaction read something that has changed since. None of its writes were applied. */
public final class ConflictException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Reports a conflict. */
  public ConflictException(String message) {
    super(message);
  }
}

package dev.varve.error;

/**
 * A transaction read something that has since changed or expired. None of its writes were applied.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public final class ConflictException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Reports a conflict. */
  public ConflictException(String message) {
    super(message);
  }
}

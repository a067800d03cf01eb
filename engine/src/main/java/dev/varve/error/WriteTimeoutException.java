package dev.varve.error;

import java.time.Duration;

/**
 * A write was held back for longer than the write timeout, and was not applied.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public final class WriteTimeoutException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Reports a write that waited for {@code timeout}. */
  public WriteTimeoutException(Duration timeout) {
    super("The write was not applied: the store could not take it within " + timeout);
  }
}

package dev.varve.error;

import org.jspecify.annotations.Nullable;

/**
 * The operands of a key come to a value that is above the limit, or too large for the heap. The key
 * has a row, and only reading its value fails. A put or delete of the key ends that.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public final class ValueTooLargeException extends StoreException {
  private static final long serialVersionUID = 1;

  /** The message names the key and its keyspace. */
  public ValueTooLargeException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

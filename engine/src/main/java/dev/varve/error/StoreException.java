package dev.varve.error;

import org.jspecify.annotations.Nullable;

/**
 * A store could not do what was asked. More subclasses may be added.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean outcomeUnknown;

  /** A failure that changed nothing. */
  public StoreException(String message) {
    this(message, null, false);
  }

  /** A failure that changed nothing, with its cause. */
  public StoreException(String message, @Nullable Throwable cause) {
    this(message, cause, false);
  }

  /** A failure that says whether the write it belongs to may have taken effect. */
  public StoreException(String message, @Nullable Throwable cause, boolean outcomeUnknown) {
    super(message, cause);
    this.outcomeUnknown = outcomeUnknown;
  }

  /**
   * Whether the failed write may have taken effect, now or after a reopen. If so, it did wholly or
   * not at all. False means that it was not applied and can be repeated safely.
   */
  public final boolean isOutcomeUnknown() {
    return outcomeUnknown;
  }
}

package dev.varve.error;

import org.jspecify.annotations.Nullable;

/**
 * The disk or quota is full. Reads go on, and writes resume by themselves once there is space.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public final class DiskFullException extends StoreException {
  private static final long serialVersionUID = 1;

  /**
   * Reports a full disk, and whether the write {@linkplain #isOutcomeUnknown() may have taken
   * effect}.
   */
  public DiskFullException(String message, @Nullable Throwable cause, boolean outcomeUnknown) {
    super(message, cause, outcomeUnknown);
  }
}

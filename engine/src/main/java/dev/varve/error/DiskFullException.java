package dev.varve.error;

import org.jspecify.annotations.Nullable;

/** The disk or quota is full. Reads go on, and writes resume by themselves once there is space. */
public final class DiskFullException extends StoreException {
  private static final long serialVersionUID = 1;

  /** See {@link StoreException#isOutcomeUnknown()} for {@code outcomeUnknown}. */
  public DiskFullException(String message, @Nullable Throwable cause, boolean outcomeUnknown) {
    super(message, cause, outcomeUnknown);
  }
}

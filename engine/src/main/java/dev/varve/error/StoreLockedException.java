package dev.varve.error;

import java.nio.file.Path;

/**
 * The store is already open for writing, in this process or another.
 *
 * <p>As thread-safe as any {@code Throwable}. No member throws.
 */
public final class StoreLockedException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Reports that the store in {@code directory} is in use. */
  public StoreLockedException(Path directory) {
    super("The store in " + directory + " is already open, in this process or another");
  }
}

package dev.varve.error;

import java.nio.file.Path;

/**
 * A file of the store is damaged or missing.
 *
 * <p>As thread-safe as any {@code Throwable}. Only the constructor throws.
 */
public final class CorruptionException extends StoreException {
  private static final long serialVersionUID = 1;

  private final String file;
  private final long offset;

  /**
   * Reports {@code problem} at an offset of a file.
   *
   * @throws NullPointerException if the file is null
   */
  public CorruptionException(Path file, long offset, String problem) {
    super(file + " is damaged at offset " + offset + ": " + problem);
    this.file = file.toString();
    this.offset = offset;
  }

  /** The damaged or missing file. */
  public Path file() {
    return Path.of(file);
  }

  /** Where the damaged block or record starts; 0 if the whole file is at fault. */
  public long offset() {
    return offset;
  }
}

package dev.varve.options;

/**
 * Memory, background threads and open files, shared by every store that is given this object.
 *
 * <p>The memory holds memtables, the block cache, indexes, filters and IO buffers. It is taken as
 * needed and returned when the last of the stores closes. The page cache and the caller's arrays
 * are not part of it. Budgets are compared by identity.
 */
public final class Budget {
  private static final long MIN_BYTES = 16L << 20;
  private static final long MAX_BYTES = 1L << 40;

  static final Budget DEFAULT = ofBytes(256L << 20);

  private final long bytes;

  private Budget(long bytes) {
    this.bytes = bytes;
  }

  /**
   * A new budget, apart from all others.
   *
   * @throws IllegalArgumentException unless {@code bytes} is from 16 MiB to 1 TiB
   */
  public static Budget ofBytes(long bytes) {
    if (bytes < MIN_BYTES || bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A budget must be from 16 MiB to 1 TiB, not " + bytes + " bytes");
    }
    return new Budget(bytes);
  }

  /** The off-heap memory that the stores keep to together. */
  public long bytes() {
    return bytes;
  }

  @Override
  public String toString() {
    return "Budget[" + bytes + " bytes]";
  }
}

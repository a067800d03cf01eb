package dev.varve.options;

/**
 * How table blocks are read when the cache lacks them.
 *
 * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
 */
public enum ReadMode {
  /** With {@code pread}, through the page cache. */
  BUFFERED,
  /**
   * With {@code O_DIRECT}, past the page cache. Falls back to buffered where that is refused.
   *
   * <p>Reads fetch whole pages of 4 KiB. Writes still go through the page cache, and each file is
   * dropped from it once it is synced.
   */
  DIRECT,
  /**
   * By copying from a file mapping. Falls back to buffered where that is not safe.
   *
   * <p>If another program truncates a table at the instant that it is read, the JVM can throw
   * {@code InternalError}. Batched gets do not use io_uring in this mode.
   */
  MAPPED
}

package dev.varve.options;

/**
 * How table blocks are read when the cache lacks them.
 *
 * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
 */
public enum ReadMode {
  /** With {@code pread}, through the page cache. */
  BUFFERED,
  /** With {@code O_DIRECT}, past the page cache. Falls back to buffered where that is refused. */
  DIRECT,
  /** By copying from a file mapping. Falls back to buffered where that is not safe. */
  MAPPED
}

package dev.varve.options;

/**
 * How new table blocks are compressed. Each block names its codec, so this can change.
 *
 * <p>Thread-safe. Only {@code valueOf} throws, as in any enum. More constants may be added.
 */
public enum Compression {
  /** Stores blocks as they are. */
  NONE,
  /**
   * Fast, and the default.
   *
   * <p>Without native access it runs in Java.
   */
  LZ4,
  /**
   * Smaller and slower. Needs native access: without it, the open throws a {@code StoreException}.
   *
   * <p>Each file trains a dictionary on its first 512 KiB, and uses it if that saves 2% or more.
   */
  ZSTD
}

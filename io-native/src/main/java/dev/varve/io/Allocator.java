package dev.varve.io;

/** Hands out large blocks of off-heap memory. Thread-safe. */
public interface Allocator {
  /** Every slab starts at a multiple of this, which suits direct IO. */
  int ALIGNMENT = 4096;

  /**
   * Returns the {@link Memory} address of a new slab of at most 1 GiB, with undefined content.
   *
   * @throws OutOfMemoryError if the system refuses
   */
  long allocate(long bytes);

  /** Frees a whole slab, which nothing may touch afterwards. */
  void free(long address, long bytes);

  /** Says that part of a slab changes owner. It stays readable, but its content is undefined. */
  default void recycle(long address, long bytes) {}
}

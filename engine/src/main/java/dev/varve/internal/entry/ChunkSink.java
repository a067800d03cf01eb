package dev.varve.internal.entry;

/** Receives bytes that lie off the heap. */
@FunctionalInterface
public interface ChunkSink {
  /**
   * Receives the bytes at {@code offset} of a value. A long value comes in order, a chunk at a
   * time. A short one comes whole. Bytes from the cache come again if they were evicted meanwhile.
   */
  void write(int offset, long address, int length);
}

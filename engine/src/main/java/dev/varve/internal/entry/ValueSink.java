package dev.varve.internal.entry;

/** Receives a value, so that it is copied once, to where it is wanted. */
public interface ValueSink {
  /**
   * Receives the bytes at {@code offset} of the value. A long value comes in order, a chunk at a
   * time. A short one comes whole, and comes again if its block was evicted meanwhile.
   */
  void write(int offset, long address, int length);
}

package dev.varve.internal.entry;

/** Receives a value from wherever it is, so that it is copied once. */
public interface ValueSink extends ChunkSink {
  /** Receives a whole value from the heap, without keeping or changing the array. */
  void write(byte[] value);
}

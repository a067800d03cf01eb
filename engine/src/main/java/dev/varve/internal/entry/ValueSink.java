package dev.varve.internal.entry;

/** Receives a value from wherever it is, so that it is copied once. */
public interface ValueSink extends ChunkSink {
  /** Receives a whole value from the start of an array, which it does not keep or change. */
  void write(byte[] value, int length);
}

package dev.varve.bench.engine;

import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;

/** What all engines of a run have in common. */
public record EngineSettings(
    long cacheBytes, ReadMode readMode, Compression compression, Durability durability) {
  static final long WRITE_BUFFER_BYTES = 64L << 20;
  static final int WRITE_BUFFERS = 4;

  /** The memory that each engine may use: the cache and the write buffers. */
  public long memoryBytes() {
    return cacheBytes + WRITE_BUFFERS * WRITE_BUFFER_BYTES;
  }
}

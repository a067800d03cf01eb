package dev.varve.bench.suite;

import dev.varve.bench.Labels;
import dev.varve.bench.engine.EngineSettings;

/** Where reads find their data. */
public enum Setup {
  /** In the engine's cache. */
  CACHED,
  /** In the page cache, since the engine's is small. */
  OS_CACHED,
  /** On the device, through a page cache from which the run keeps evicting its files. */
  IO_BUFFERED,
  /** On the device, with O_DIRECT. */
  IO_DIRECT;

  private static final long MIN_WRITE_BUFFER_BYTES = 1L << 20;
  private static final int DATA_BYTES_PER_MEMORY_BYTE = 64;

  public boolean isIoBound() {
    return this == IO_BUFFERED || this == IO_DIRECT;
  }

  /** Write buffers shrink with the cache, because Varve caches in what they leave unused. */
  public static long smallWriteBufferBytes(double dataBytes) {
    return Math.clamp(
        Long.highestOneBit((long) dataBytes / DATA_BYTES_PER_MEMORY_BYTE),
        MIN_WRITE_BUFFER_BYTES,
        EngineSettings.DEFAULT_WRITE_BUFFER_BYTES);
  }

  /** A cache that holds little more than the indexes and filters. */
  public static long smallCacheBytes(double dataBytes) {
    return Math.max(
        (long) dataBytes / DATA_BYTES_PER_MEMORY_BYTE, 2 * smallWriteBufferBytes(dataBytes));
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }
}

package dev.varve.options;

/** How new table blocks are compressed. Each block names its codec, so this can change. */
public enum Compression {
  /** Stores blocks as they are. */
  NONE,
  /** Fast, and the default. */
  LZ4,
  /** Smaller and slower. Needs native access. */
  ZSTD
}

package dev.varve.bench.jmh.cache;

/** What a cache does on a hit. None of these evicts, since every block fits. Thread-safe. */
interface HitPath {
  int BLOCK_BYTES = 8 << 10;

  /** The engine puts a cache line before each block. Without one, all would share a cache set. */
  int HEADER_BYTES = 64;

  /** Adds the next block, numbered from zero, and returns its address. Only for the set-up. */
  long add(int block);

  /** Finds a block, and reads its first word while eviction could not go unnoticed. */
  long firstWord(int block);
}

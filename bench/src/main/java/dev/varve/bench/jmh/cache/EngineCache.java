package dev.varve.bench.jmh.cache;

import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.internal.memory.BlockCache;
import dev.varve.io.Memory;

/** Asks the engine's {@link BlockCache} what its table reader asks. */
final class EngineCache implements HitPath {
  private final BlockCache cache;

  /** The engine keeps these behind the index block, which a get has just searched. */
  private final long[] references;

  EngineCache(BlockCache cache, int blocks) {
    this.cache = cache;
    references = new long[blocks];
  }

  @Override
  public long add(int block) {
    references[block] = cache.reserve(BLOCK_BYTES, BlockCache.Queue.PROTECTED, null);
    return cache.address(references[block]);
  }

  @Override
  public long firstWord(int block) {
    long reference = references[block];
    Microbenchmark.check(cache.holds(reference) && !cache.isAging(reference), "A block is leaving");
    long word = Memory.getLong(cache.address(reference));
    Microbenchmark.check(cache.holds(reference), "A block was evicted");
    return word;
  }
}

package dev.varve.bench.jmh.cache;

import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.memory.BlockCache;
import dev.varve.io.Memory;

/** The ways to find a cached block and to keep it from vanishing under a reader. */
public enum Design {
  /** The engine's {@link BlockCache}: no map, no lock and no pin. */
  VARVE,
  /** A hash map, and in each entry an atomic word with the pins and the clock's mark. */
  CLOCK,
  /** Shards of a hash map and a recency list, with a lock taken to pin and again to unpin. */
  LRU;

  /** Returns a cache of blocks that each start with their own number. */
  HitPath filled(int blocks, OffHeap memory) {
    HitPath cache =
        switch (this) {
          case VARVE -> new EngineCache(memory.cache(), blocks);
          case CLOCK -> new ClockCache(memory);
          case LRU -> new LruCache(memory);
        };
    for (int block = 0; block < blocks; block++) {
      Memory.putLong(cache.add(block), block);
    }
    return cache;
  }
}

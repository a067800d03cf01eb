package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.cache.BlockCache;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.state.StoreState;
import java.util.ArrayList;
import java.util.List;

/**
 * Stands for other stores that hold nearly all of a budget. The cache is left with so few pages
 * that it evicts, and every other page is allocated apart: each can fail, and is poisoned when
 * freed.
 */
final class Crowd implements AutoCloseable {
  private final PagePool pool;
  private final BlockCache cache;
  private final List<Page> held = new ArrayList<>();
  private final long witness;

  /** Moves in on a store that has just opened. */
  Crowd(StoreState state, int cachePages) {
    pool = state.pool();
    cache = state.tables().cache();
    int leftToCache = pool.capacity() / 8;
    while (held.size() < pool.capacity() - leftToCache) {
      held.add(pool.take());
    }
    for (int page = cachePages; page < leftToCache; page++) {
      assertThat(pool.takeSpare()).isNotNull();
    }
    witness = cache.reserve(1, BlockCache.Queue.PROBATION);
    cache.filled(witness);
  }

  boolean hasSeenEviction() {
    return !cache.holds(witness);
  }

  @Override
  public void close() {
    held.forEach(pool::release);
  }
}

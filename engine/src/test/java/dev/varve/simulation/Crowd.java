package dev.varve.simulation;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.store.Engine;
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

  /** Kept reachable, or the pool would take them back. */
  private final List<Page> withheld = new ArrayList<>();

  private final long witness;

  /** Moves in on a store that has just opened. */
  Crowd(Engine engine, int cachePages) {
    pool = engine.tables.pool();
    cache = engine.tables.cache();
    int leftToCache = pool.capacity() / 8;
    while (held.size() < pool.capacity() - leftToCache) {
      held.add(pool.take());
    }
    for (int page = cachePages; page < leftToCache; page++) {
      withheld.add(requireNonNull(pool.takeSpare()));
    }
    // With a page for each queue the cache would seldom fill, and gets would never cache rows.
    for (int page = 0; cachePages > 2 && page <= cachePages; page++) {
      cache.reserve(Page.BYTES * 3 / 4, BlockCache.Queue.PROBATION, null);
    }
    witness = cache.reserve(1, BlockCache.Queue.PROBATION, null);
  }

  boolean hasSeenEviction() {
    return !cache.holds(witness);
  }

  @Override
  public void close() {
    held.forEach(pool::release);
    withheld.clear();
  }
}

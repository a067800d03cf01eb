package dev.varve.internal.cache;

import dev.varve.internal.memory.Page;

/** A page while the cache holds it. Guarded by the cache's lock. */
final class CachePage {
  final Page page;
  final long ticket;
  int usedBytes;

  /** The threads that are writing a block into the page, which holds off eviction. */
  int fillers;

  CachePage(Page page, long ticket) {
    this.page = page;
    this.ticket = ticket;
  }
}

package dev.varve.internal.memory;

import org.jspecify.annotations.Nullable;

/** A page while the cache holds it. Guarded by the cache's lock. */
final class CachePage {
  final Page page;
  final int index;
  final long ticket;
  int usedBytes;

  /** The next page of its queue. */
  @Nullable CachePage younger;

  CachePage(Page page, long ticket) {
    this.page = page;
    this.index = page.index();
    this.ticket = ticket;
  }
}

package dev.varve.internal.memory;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A page while the cache holds it. */
final class CachePage {
  private static final AtomicIntegerFieldUpdater<CachePage> USED_BYTES =
      AtomicIntegerFieldUpdater.newUpdater(CachePage.class, "usedBytes");

  final Page page;
  final int index;
  final long ticket;

  /** Raised to the size of the page to keep further blocks out. */
  volatile int usedBytes;

  /** Set while the pins are searched for this page, and for good once it is evicted. */
  volatile boolean isLeaving;

  /** The next page of its queue. Guarded by the cache's lock. */
  @Nullable CachePage younger;

  CachePage(Page page, long ticket) {
    this.page = page;
    this.index = page.index();
    this.ticket = ticket;
  }

  boolean tryUse(int fromBytes, int toBytes) {
    return USED_BYTES.compareAndSet(this, fromBytes, toBytes);
  }
}

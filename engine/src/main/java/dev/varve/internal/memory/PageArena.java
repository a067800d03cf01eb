package dev.varve.internal.memory;

import java.util.ArrayList;
import java.util.List;

/** Hands out pieces of pages, and releases them all at once. For one thread at a time. */
public final class PageArena implements AutoCloseable {
  private final PagePool pool;
  private final List<Page> pages = new ArrayList<>();
  private long next;
  private long limit;
  private long usedBytes;

  public PageArena(PagePool pool) {
    this.pool = pool;
  }

  /** Returns the address of {@code bytes} bytes, aligned to a power of two. */
  public long allocate(int bytes, int alignment) {
    long address = (next + alignment - 1) & -alignment;
    if (address + bytes > limit) {
      Page page = pool.take();
      pages.add(page);
      address = page.address();
      limit = address + Page.USABLE_BYTES;
    }
    next = address + bytes;
    usedBytes += bytes;
    return address;
  }

  /** The bytes handed out. */
  public long usedBytes() {
    return usedBytes;
  }

  public int pages() {
    return pages.size();
  }

  /** How many pages the arena will hold after about {@code bytes} more are allocated. */
  public long pagesAfter(long bytes) {
    return pages.size() + Math.ceilDiv(Math.max(0, bytes - (limit - next)), Page.USABLE_BYTES);
  }

  @Override
  public void close() {
    pages.forEach(pool::release);
    pages.clear();
    next = 0;
    limit = 0;
  }
}

package dev.varve.internal.memory;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Hands out pieces of pages, and releases them all at once. For one thread at a time. */
public final class PageArena implements AutoCloseable {
  private final PagePool pool;
  private @Nullable Page[] pages = new Page[4];
  private int count;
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
      if (count == pages.length) {
        pages = Arrays.copyOf(pages, 2 * count);
      }
      Page page = pool.take();
      pages[count++] = page;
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
    return count;
  }

  /** How many pages the arena will hold after about {@code bytes} more are allocated. */
  public long pagesAfter(long bytes) {
    return count + Math.ceilDiv(Math.max(0, bytes - (limit - next)), Page.USABLE_BYTES);
  }

  @Override
  public void close() {
    while (count > 0) {
      pool.release(requireNonNull(pages[count - 1]));
      pages[--count] = null;
    }
    next = 0;
    limit = 0;
  }
}

package dev.varve.internal.memory;

import dev.varve.error.StoreException;
import dev.varve.internal.work.Waiting;
import dev.varve.io.Allocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one budget. The cache holds whatever nobody else needs and gives it up on demand,
 * so taking a page never waits for background work.
 *
 * <p>Pooled pages stay mapped until {@link #close()}: that is what makes it safe to read the cache
 * without a lock. Takers limit themselves to their shares. If together they still ask for more than
 * there is, as one huge batch may, the excess is allocated apart and freed on release.
 */
public final class PagePool implements AutoCloseable {
  private static final int PAGES_PER_HUGE_PAGE = (2 << 20) / Page.BYTES;
  private static final int MAX_PAGES_PER_SLAB = 16 * PAGES_PER_HUGE_PAGE;

  /** Gives up a cached page, or returns null if none can go at this instant. */
  @FunctionalInterface
  public interface Evictor {
    @Nullable Page evict();
  }

  private record Slab(long address, int pages) {}

  private final Allocator allocator;
  private final int capacity;
  private final int maxTaken;
  private final Semaphore scratchPermits;
  private final ArrayDeque<Page> free = new ArrayDeque<>();
  private final List<Slab> slabs = new ArrayList<>();
  private volatile Evictor evictor = () -> null;
  private int pooled;
  private int unusedInSlab;
  private int taken;
  private int overdrawn;

  public PagePool(Allocator allocator, long budgetBytes) {
    this.allocator = allocator;
    this.capacity = (int) (budgetBytes / Page.BYTES);
    this.maxTaken = capacity - capacity / 8;
    this.scratchPermits = new Semaphore(scratchPages());
  }

  public void setEvictor(Evictor evictor) {
    this.evictor = evictor;
  }

  /** How many pages the budget holds. */
  public int capacity() {
    return capacity;
  }

  /** How many pages can be out through {@link #takeScratch}. */
  public int scratchPages() {
    return capacity / 8;
  }

  /** The memory that has been touched and not returned to the system. */
  public synchronized long committedBytes() {
    return (long) (pooled + overdrawn) * Page.BYTES;
  }

  /** The memory that the cache holds. */
  public synchronized long cachedBytes() {
    return (long) (pooled - taken - free.size()) * Page.BYTES;
  }

  /** The pages taken and not yet released. The cache's do not count. */
  public synchronized int pagesInUse() {
    return taken + overdrawn;
  }

  /** Takes a page with undefined content. */
  public Page take() {
    for (int attempt = 0; ; attempt++) {
      synchronized (this) {
        if (taken >= maxTaken) {
          Page page = new Page(allocate(Page.BYTES), Page.OVERDRAFT);
          overdrawn++;
          return page;
        }
        Page page = takeSpare();
        if (page != null) {
          taken++;
          return page;
        }
      }
      // Outside the lock, because the cache calls this pool under its own.
      Page evicted = evictor.evict();
      if (evicted != null) {
        allocator.recycle(evicted.address(), Page.BYTES);
        synchronized (this) {
          taken++;
        }
        return evicted;
      }
      Waiting.backOff(attempt);
    }
  }

  public void release(Page page) {
    if (page.index() == Page.OVERDRAFT) {
      allocator.free(page.address(), Page.BYTES);
      synchronized (this) {
        overdrawn--;
      }
      return;
    }
    allocator.recycle(page.address(), Page.BYTES);
    synchronized (this) {
      taken--;
      free.push(page); // Last in, first out: the next taker finds it in the CPU cache.
    }
  }

  /** Takes a page for one read, waiting while an eighth of the budget is out for such reads. */
  public Page takeScratch() {
    scratchPermits.acquireUninterruptibly();
    try {
      return take();
    } catch (RuntimeException | Error e) {
      scratchPermits.release();
      throw e;
    }
  }

  public void releaseScratch(Page page) {
    release(page);
    scratchPermits.release();
  }

  /** Gives the cache a page that nobody uses, or returns null if the budget is spent. */
  public synchronized @Nullable Page takeSpare() {
    if (!free.isEmpty()) {
      return free.pop();
    }
    if (pooled == capacity) {
      return null;
    }
    if (unusedInSlab == 0) {
      // Slabs double, so that a small store stays small and a large one needs few mappings.
      int pages =
          Math.min(Math.clamp(pooled, PAGES_PER_HUGE_PAGE, MAX_PAGES_PER_SLAB), capacity - pooled);
      slabs.add(new Slab(allocate((long) pages * Page.BYTES), pages));
      unusedInSlab = pages;
    }
    Slab slab = slabs.getLast();
    Page page =
        new Page(slab.address() + (long) (slab.pages() - unusedInSlab) * Page.BYTES, pooled);
    unusedInSlab--;
    pooled++;
    return page;
  }

  /**
   * Returns all memory to the system.
   *
   * @throws IllegalStateException if a page is still in use; nothing is then freed
   */
  @Override
  public synchronized void close() {
    if (pagesInUse() > 0) {
      throw new IllegalStateException(pagesInUse() + " pages of memory were never released");
    }
    slabs.forEach(slab -> allocator.free(slab.address(), (long) slab.pages() * Page.BYTES));
    slabs.clear();
    free.clear();
  }

  private long allocate(long bytes) {
    try {
      return allocator.allocate(bytes);
    } catch (OutOfMemoryError e) {
      throw new StoreException("The system refused " + bytes + " bytes of off-heap memory", e);
    }
  }
}

package dev.varve.internal.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.io.Allocator;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one budget. The cache holds whatever nobody else needs and gives it up on demand,
 * so taking a page never waits for background work.
 *
 * <p>Pooled pages stay mapped until {@link #close()}: that is what makes it safe to read the cache
 * without a lock. Takers limit themselves to their shares. If together they still ask for more than
 * there is, as one huge batch may, the excess is allocated apart and freed on release.
 *
 * <p>A release either throws and changes nothing, or is whole. A page that an {@code Error} has
 * made its owner drop comes back once it is garbage collected.
 *
 * <p>A bulk writer takes two pages, and a store that is replaying its logs takes a write buffer,
 * both at the cache's expense.
 */
public final class PagePool implements AutoCloseable {
  private static final int PAGES_PER_HUGE_PAGE = (2 << 20) / Page.BYTES;
  private static final int MAX_PAGES_PER_SLAB = 16 * PAGES_PER_HUGE_PAGE;

  /** Holds a block of twice the default size, with what a direct read adds at its ends. */
  private static final int SMALL_SCRATCH_BYTES = 32 << 10;

  /** Gives up a cached page, or returns null if none can go at this instant. */
  @FunctionalInterface
  public interface Evictor {
    @Nullable Page evict();
  }

  /** The memory of a page, which outlives an owner that never releases it. */
  static final class Lease extends PhantomReference<Page> {
    final long address;
    final int index;
    boolean isTaken;

    Lease(Page page, long address, int index, ReferenceQueue<Page> lost) {
      super(page, lost);
      this.address = address;
      this.index = index;
    }
  }

  private record Slab(long address, int pages) {}

  final SharedPages shared = new SharedPages(this);

  private final Allocator allocator;
  private final int capacity;
  private final int maxTaken;
  private final ReferenceQueue<Page> lost = new ReferenceQueue<>();
  private final ScratchBuffers smallScratch;
  private final ScratchBuffers largeScratch;

  @GuardedBy("this")
  private final Set<Lease> leases = new HashSet<>();

  @GuardedBy("this")
  private final List<Slab> slabs = new ArrayList<>();

  private volatile Evictor evictor = () -> null;

  @GuardedBy("this")
  private int pooled;

  @GuardedBy("this")
  private int unusedInSlab;

  @GuardedBy("this")
  private int taken;

  @GuardedBy("this")
  private int overdrawn;

  @GuardedBy("this")
  private @Nullable Page free;

  @GuardedBy("this")
  private int freePages;

  public PagePool(Allocator allocator, long budgetBytes) {
    this.allocator = allocator;
    this.capacity = (int) (budgetBytes / Page.BYTES);
    this.maxTaken = capacity - capacity / 8;
    smallScratch = new ScratchBuffers(this, SMALL_SCRATCH_BYTES, capacity / 16);
    largeScratch = new ScratchBuffers(this, Page.BYTES, capacity / 16);
  }

  public void setEvictor(Evictor evictor) {
    this.evictor = evictor;
  }

  /** How many pages the budget holds. */
  public int capacity() {
    return capacity;
  }

  /** How many whole pages can be out through {@link #takeScratch}. */
  public int scratchPages() {
    return largeScratch.limit();
  }

  /** The memory that has been touched and not returned to the system. */
  public synchronized long committedBytes() {
    return (long) (pooled + overdrawn) * Page.BYTES;
  }

  /** The memory that the cache holds. */
  public synchronized long cachedBytes() {
    return (long) (pooled - taken - freePages) * Page.BYTES;
  }

  /** The pages taken and not yet released. The cache's do not count. */
  public synchronized int pagesInUse() {
    return taken + overdrawn;
  }

  /** Takes a page with undefined content. */
  public Page take() {
    for (int attempt = 0; ; attempt++) {
      synchronized (this) {
        recoverLost();
        if (taken >= maxTaken) {
          trimAllScratch();
        }
        if (taken >= maxTaken) {
          return overdraw();
        }
        Page page = takeSpare();
        if (page != null) {
          page.lease.isTaken = true;
          taken++;
          return page;
        }
      }
      // Outside the lock, because the cache calls this pool under its own.
      Page evicted = evictor.evict();
      if (evicted != null) {
        allocator.recycle(evicted.address(), Page.BYTES);
        synchronized (this) {
          // Other threads may have reached the limit meanwhile, and the rest is the cache's.
          if (taken < maxTaken) {
            evicted.lease.isTaken = true;
            taken++;
            return evicted;
          }
          evicted.nextFree = free;
          free = evicted;
          freePages++;
        }
      } else {
        Waiting.backOff(attempt);
      }
    }
  }

  public void release(Page page) {
    if (page.index() == Page.OVERDRAFT) {
      repay(page.lease);
      return;
    }
    allocator.recycle(page.address(), Page.BYTES);
    synchronized (this) {
      page.lease.isTaken = false;
      taken--;
      page.nextFree = free; // Last in, first out: the next taker finds it in the CPU cache.
      free = page;
      freePages++;
    }
  }

  /**
   * Takes a buffer of at least that size, up to a page, for one read. Small buffers and whole pages
   * each have a sixteenth of the budget, and further reads wait. See {@link Scratch#isInUse} for
   * giving it back.
   */
  public Scratch takeScratch(int bytes) {
    Scratch scratch = scratchOf(bytes).take();
    try {
      allocator.recycle(scratch.address(), scratch.bytes());
      return scratch;
    } catch (Throwable e) {
      scratch.isInUse = false;
      throw e;
    }
  }

  /** Lets a waiting read have a buffer that is no longer in use. */
  public void releaseScratch(Scratch scratch) {
    scratchOf(scratch.bytes()).wakeFirstInLine();
    if (scratch.index() == Page.OVERDRAFT) {
      trimAllScratch();
    }
  }

  /** Lends a buffer for one read, to callers that may allocate. */
  public void withScratch(int bytes, Consumer<Scratch> read) {
    Scratch scratch = takeScratch(bytes);
    try {
      read.accept(scratch);
    } finally {
      scratch.isInUse = false;
      releaseScratch(scratch);
    }
  }

  /** Whether a read has pinned a file. It costs a load for each scratch buffer. */
  public boolean isPinned(Object file) {
    return smallScratch.pinsFile(file) || largeScratch.pinsFile(file);
  }

  /** The same for a cached block with a reference in a range. */
  boolean isPinned(long firstReference, long lastReference) {
    return smallScratch.pinsBlock(firstReference, lastReference)
        || largeScratch.pinsBlock(firstReference, lastReference);
  }

  /** How many pages nobody uses. */
  synchronized int sparePages() {
    return capacity - pooled + freePages;
  }

  /** Gives the cache a page that nobody uses, or returns null if the budget is spent. */
  public synchronized @Nullable Page takeSpare() {
    // Keep one page of small buffers, or a lone reader would allocate it again and again.
    if (free == null && pooled == capacity && !largeScratch.trim(0)) {
      smallScratch.trim(1);
    }
    Page spare = free;
    if (spare != null) {
      free = spare.nextFree;
      spare.nextFree = null;
      freePages--;
      return spare;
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
    Page page = newPage(slab.address() + (long) (slab.pages() - unusedInSlab) * Page.BYTES, pooled);
    unusedInSlab--;
    pooled++;
    return page;
  }

  /** Returns all memory to the system, that of pages which were never released too. */
  @Override
  public synchronized void close() {
    trimAllScratch();
    for (Lease lease : leases.stream().filter(it -> it.index == Page.OVERDRAFT).toList()) {
      leases.remove(lease);
      allocator.free(lease.address, Page.BYTES);
    }
    while (!slabs.isEmpty()) {
      Slab slab = slabs.removeLast(); // First, since freeing twice would be worse than never.
      allocator.free(slab.address(), (long) slab.pages() * Page.BYTES);
    }
  }

  @GuardedBy("this")
  private Page newPage(long address, int index) {
    Page page = new Page(address, index, lost);
    leases.add(page.lease);
    return page;
  }

  @GuardedBy("this")
  private Page overdraw() {
    long address = allocate(Page.BYTES);
    try {
      Page page = newPage(address, Page.OVERDRAFT);
      overdrawn++;
      return page;
    } catch (Throwable e) {
      allocator.free(address, Page.BYTES);
      throw e;
    }
  }

  private synchronized void repay(Lease overdraft) {
    if (leases.remove(overdraft)) {
      overdrawn--;
      allocator.free(overdraft.address, Page.BYTES);
    }
  }

  @GuardedBy("this")
  private void recoverLost() {
    if (lost.poll() instanceof Lease lease) {
      if (lease.index == Page.OVERDRAFT) {
        repay(lease);
      } else if (leases.remove(lease)) {
        Page page = newPage(lease.address, lease.index);
        taken += lease.isTaken ? 0 : 1;
        release(page);
      }
    }
  }

  private ScratchBuffers scratchOf(int bytes) {
    return bytes <= SMALL_SCRATCH_BYTES ? smallScratch : largeScratch;
  }

  private synchronized void trimAllScratch() {
    while (largeScratch.trim(0) || smallScratch.trim(0)) {
      // A page at a time.
    }
  }

  private long allocate(long bytes) {
    try {
      return allocator.allocate(bytes);
    } catch (OutOfMemoryError e) {
      throw new StoreException("The system refused " + bytes + " bytes of off-heap memory", e);
    }
  }
}

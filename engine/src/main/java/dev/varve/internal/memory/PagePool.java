package dev.varve.internal.memory;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.io.Allocator;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.Arrays;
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
 */
public final class PagePool implements AutoCloseable {
  private static final int PAGES_PER_HUGE_PAGE = (2 << 20) / Page.BYTES;
  private static final int MAX_PAGES_PER_SLAB = 16 * PAGES_PER_HUGE_PAGE;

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

  /** The first {@link #scratchOut} are out. */
  @GuardedBy("this")
  private @Nullable Page[] scratch = new Page[8];

  @GuardedBy("this")
  private int scratchOut;

  @GuardedBy("this")
  private int scratchPromised;

  public PagePool(Allocator allocator, long budgetBytes) {
    this.allocator = allocator;
    this.capacity = (int) (budgetBytes / Page.BYTES);
    this.maxTaken = capacity - capacity / 8;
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
          evicted.lease.isTaken = true;
          taken++;
        }
        return evicted;
      }
      Waiting.backOff(attempt);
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
   * Takes a page for one read, waiting while an eighth of the budget is out for such reads. See
   * {@link Page#isScratchInUse} for giving it back.
   */
  public Page takeScratch() {
    synchronized (this) {
      while (scratchPromised >= scratchPages() && !collectScratch()) {
        Waiting.on(this);
      }
      if (scratchPromised == scratch.length) {
        scratch = Arrays.copyOf(scratch, 2 * scratch.length);
      }
      scratchPromised++;
    }
    Page page = null;
    try {
      page = take();
      return page;
    } finally {
      synchronized (this) {
        if (page == null) {
          scratchPromised--;
        } else {
          page.isScratchInUse = true;
          page.scratchSlot = scratchOut;
          scratch[scratchOut++] = page;
        }
      }
    }
  }

  /** Takes back a scratch page that is no longer in use, unless that has been done. */
  public synchronized void releaseScratch(Page page) {
    if (page.scratchSlot >= 0 && !page.isScratchInUse) {
      Page moved = requireNonNull(scratch[scratchOut - 1]);
      release(page);
      moved.scratchSlot = page.scratchSlot;
      scratch[page.scratchSlot] = moved;
      scratch[--scratchOut] = null;
      page.scratchSlot = -1;
      scratchPromised--;
      notify();
    }
  }

  /** Lends a scratch page for one read, to callers that may allocate. */
  public void withScratch(Consumer<Page> read) {
    Page page = takeScratch();
    try {
      read.accept(page);
    } finally {
      page.isScratchInUse = false;
      releaseScratch(page);
    }
  }

  /** Whether a scratch page is being decoded into a cached block with a reference in a range. */
  public synchronized boolean isDecodingInto(long firstReference, long lastReference) {
    for (int slot = 0; slot < scratchOut; slot++) {
      long reference = requireNonNull(scratch[slot]).decodesInto;
      if (firstReference <= reference && reference <= lastReference) {
        return true;
      }
    }
    return false;
  }

  /** Gives the cache a page that nobody uses, or returns null if the budget is spent. */
  public synchronized @Nullable Page takeSpare() {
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
    collectScratch();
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

  /** Takes back the scratch pages whose release failed, and returns whether there were any. */
  @GuardedBy("this")
  private boolean collectScratch() {
    int before = scratchOut;
    for (int slot = before - 1; slot >= 0; slot--) {
      releaseScratch(requireNonNull(scratch[slot]));
    }
    return scratchOut < before;
  }

  private long allocate(long bytes) {
    try {
      return allocator.allocate(bytes);
    } catch (OutOfMemoryError e) {
      throw new StoreException("The system refused " + bytes + " bytes of off-heap memory", e);
    }
  }
}

package dev.varve.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.work.Waiting;
import dev.varve.io.Memory;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Keeps uncompressed blocks in pages, which are filled in order and evicted whole.
 *
 * <p>The cache has no map. Adding a block yields a <em>reference</em>, which the table keeps by
 * block number. A reference names a page, an offset and the page's <em>ticket</em>, which changes
 * on eviction. Readers take no lock and write nothing: they read the block, then ask {@link #holds}
 * and start again if it has gone. Pages stay mapped, so reading an evicted one is harmless.
 *
 * <p>Eviction follows S3-FIFO. New blocks go on probation. A block that is used while its page is
 * {@linkplain #isAging aging}, or missed soon after eviction, moves to the protected queue, so a
 * scan displaces little.
 */
public final class BlockCache {
  /** The reference of a block that was never cached. */
  public static final long NONE = 0;

  /** Blocks start on cache lines. */
  private static final int ALIGNMENT_BITS = 6;

  private static final int OFFSET_BITS = Integer.numberOfTrailingZeros(Page.BYTES) - ALIGNMENT_BITS;
  private static final int LENGTH_BYTES = Integer.BYTES;
  private static final long NO_TICKET = -1;
  private static final long AGING = 1;

  /** The queue that a block joins. */
  public enum Queue {
    PROBATION,
    PROTECTED,
    /** Indexes and filters, which are evicted only once they pass their share. */
    METADATA
  }

  private final PagePool pool;
  private final int indexBits;
  private final EvictionQueues queues = new EvictionQueues(this::markAging);
  private final @Nullable CachePage[] pages;

  /** Two words for each page of the pool: its ticket, and its address with the aging flag. */
  private final AtomicLongArray directory;

  private final AtomicLong pagesOpened = new AtomicLong();

  public BlockCache(PagePool pool) {
    this.pool = pool;
    indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(pool.capacity() - 1);
    pages = new CachePage[pool.capacity()];
    directory = new AtomicLongArray(2 << indexBits);
    for (int i = 0; i < directory.length(); i += 2) {
      directory.setPlain(i, NO_TICKET);
    }
    pool.setEvictor(this::evict);
  }

  /** Whether the block is still cached, and so whether all that was read from it is right. */
  public boolean holds(long reference) {
    VarHandle.loadLoadFence();
    return directory.getAcquire(2 * pageIndex(reference)) == reference >>> OFFSET_BITS;
  }

  /** Where a block lies, for a reference that {@link #holds} once confirmed. */
  public long address(long reference) {
    return (directory.getPlain(2 * pageIndex(reference) + 1) & ~AGING) + offset(reference);
  }

  /** Whether the block will soon be evicted unless {@link #rescue} is called. */
  public boolean isAging(long reference) {
    return (directory.getPlain(2 * pageIndex(reference) + 1) & AGING) != 0;
  }

  /** Where a data block belongs that is being loaded again, given its earlier reference. */
  public Queue queueAfter(long evicted) {
    long opened = evicted >>> (OFFSET_BITS + indexBits);
    boolean recent = evicted != NONE && pagesOpened.get() - opened < pool.capacity();
    return recent ? Queue.PROTECTED : Queue.PROBATION;
  }

  /** Sets aside room for a block, which cannot be evicted until {@link #filled} is called. */
  public long reserve(int length, Queue queue) {
    for (int attempt = 0; ; attempt++) {
      long reference = tryReserve(length, queue);
      if (reference != NONE) {
        return reference;
      }
      Waiting.backOff(attempt);
    }
  }

  /** The page of a block that is being filled. */
  public Page page(long reference) {
    return cachePage(reference).page;
  }

  /** The offset of a block in its page. */
  public static int offset(long reference) {
    return ((int) reference & ((1 << OFFSET_BITS) - 1)) << ALIGNMENT_BITS;
  }

  public synchronized void filled(long reference) {
    cachePage(reference).fillers--;
  }

  /** Copies an aging block to a new page. Returns its reference, which may already be stale. */
  public synchronized long rescue(long reference, Queue queue) {
    if (!holds(reference)) {
      return reference;
    }
    CachePage source = cachePage(reference);
    int length = Memory.getInt(address(reference) - LENGTH_BYTES);
    source.fillers++; // Making room must not evict the source.
    try {
      long copy = tryReserve(length, queue);
      if (copy == NONE) {
        return reference;
      }
      Memory.copy(address(reference), address(copy), length);
      filled(copy);
      return copy;
    } finally {
      source.fillers--;
    }
  }

  /** Stores a reference inside a cached block, as an index does for its data blocks. */
  public synchronized void link(long parent, int offsetInParent, long child) {
    if (holds(parent)) {
      VarHandle.releaseFence();
      Memory.putLong(address(parent) + offsetInParent, child);
    }
  }

  /** Says by how much the indexes and filters of open tables grew or shrank. */
  public synchronized void expectMetadata(long bytes) {
    queues.expectMetadata(bytes);
  }

  private synchronized long tryReserve(int length, Queue queue) {
    CachePage page = queues.newest(queue);
    if (page == null || startAfter(page.usedBytes) + length > Page.USABLE_BYTES) {
      Page memory = pool.takeSpare();
      memory = memory != null ? memory : evict();
      if (memory == null) {
        return NONE;
      }
      page = open(memory);
      queues.add(queue, page);
    }
    int offset = startAfter(page.usedBytes);
    page.usedBytes = offset + length;
    page.fillers++;
    Memory.putInt(page.page.address() + offset - LENGTH_BYTES, length);
    return page.ticket << OFFSET_BITS | offset >>> ALIGNMENT_BITS;
  }

  private CachePage open(Page memory) {
    long ticket =
        (pagesOpened.incrementAndGet() << indexBits | memory.index()) & (-1L >>> OFFSET_BITS);
    CachePage page = new CachePage(memory, ticket);
    pages[memory.index()] = page;
    directory.set(2 * memory.index() + 1, memory.address());
    directory.set(2 * memory.index(), ticket);
    return page;
  }

  private synchronized @Nullable Page evict() {
    CachePage victim = queues.removeVictim();
    if (victim == null) {
      return null;
    }
    directory.set(2 * victim.page.index(), NO_TICKET);
    VarHandle.storeStoreFence(); // Whoever sees the page's next content also sees it evicted.
    pages[victim.page.index()] = null;
    return victim.page;
  }

  private void markAging(CachePage page) {
    directory.set(2 * page.page.index() + 1, page.page.address() | AGING);
  }

  private CachePage cachePage(long reference) {
    return requireNonNull(pages[pageIndex(reference)]);
  }

  private int pageIndex(long reference) {
    return (int) (reference >>> OFFSET_BITS) & ((1 << indexBits) - 1);
  }

  /** Each block is preceded by its length. */
  private static int startAfter(int usedBytes) {
    return (usedBytes + LENGTH_BYTES + (1 << ALIGNMENT_BITS) - 1) & -(1 << ALIGNMENT_BITS);
  }
}

package dev.varve.internal.memory;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.scheduler.Probes;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.io.Memory;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Keeps uncompressed blocks in pages, which are filled in order and evicted whole. Single rows and
 * the chunks of values are cached the same way, so memory goes to whichever gets hits.
 *
 * <p>Adding a block yields a <em>reference</em>. A table keeps the references of its blocks, and
 * the {@link ReferenceTable} those of rows and values, so there is no central hash map. A reference
 * names a page, an offset and the page's <em>ticket</em>, which changes on eviction. Readers take
 * no lock and write nothing: they read the block, then ask {@link #holds}, and start again if it
 * has gone. Pages stay mapped, so reading an evicted one is harmless.
 *
 * <p>Writers take no lock either, except to open a page. They get room with a compare-and-set, and
 * hold a {@link Pin} on the page that they write to.
 *
 * <p>Eviction follows S3-FIFO. New blocks go on probation. A block that is used while its page is
 * {@linkplain #isAging aging}, or missed soon after eviction, moves to the protected queue, so a
 * scan displaces little.
 */
@SuppressWarnings({"EnumOrdinal", "ReferenceEquality"})
public final class BlockCache {
  /** The reference of a block that was never cached. */
  public static final long NONE = 0;

  /** Blocks start on cache lines. */
  private static final int ALIGNMENT_BITS = 6;

  private static final int OFFSET_BITS = Integer.numberOfTrailingZeros(Page.BYTES) - ALIGNMENT_BITS;
  private static final int LENGTH_BYTES = Integer.BYTES;

  /**
   * Tickets repeat after 2^40 pages, or 256 PiB, whatever the budget. A large budget leaves fewer
   * than 40 bits for the count, so it counts in coarser units.
   */
  private static final int TICKET_PERIOD_BITS = 40;

  private static final long AGING = 1;

  /** These pins are held for a copy at most, so few are in use beyond one for each core. */
  private static final int PINS = Math.max(64, 4 * Runtime.getRuntime().availableProcessors());

  /** A block is cached at its third miss in quick succession. Two misses can happen by chance. */
  private static final int MISSES_TO_ADMIT = 3;

  private static final int MISS_COUNT_BITS = 2;
  private static final int QUARTERS = 4;

  /** Each queue has a page that is partly filled, and one page is always about to go. */
  private static final int SLACK_PAGES = 4;

  /** Never given up, since a read waits until the cache has a page for its block. */
  private static final int LEAST_PAGES = 2;

  /** The queue that a block joins. */
  public enum Queue {
    PROBATION,
    PROTECTED,
    /** Indexes and filters, which are evicted only once they pass their share. */
    METADATA
  }

  private final PagePool pool;
  private final int indexBits;

  @GuardedBy("this")
  private final EvictionQueues queues = new EvictionQueues(this::markAging, this::tryEvict);

  private final @Nullable CachePage[] pages;

  /**
   * Two words for each page of the pool: its ticket, inverted once it is evicted, and its address
   * with the aging flag.
   */
  private final AtomicLongArray directory;

  private final AtomicLong pagesOpened;

  /** A ticket holds when its page was opened, in units of two to the power of this many pages. */
  private final int stampShift;

  private final long stampMask;

  /** By the ordinal of a queue, the page that takes its next block. */
  private final AtomicReferenceArray<@Nullable CachePage> filling =
      new AtomicReferenceArray<>(Queue.values().length);

  /** For links and promotions, which have no scratch buffer to bring a pin. */
  private final Pin[] pins = new Pin[PINS];

  private final ReferenceTable references;

  /**
   * The pages of the {@link ReferenceTable}, linked so that the pool does not reclaim them as lost.
   */
  @GuardedBy("this")
  private @Nullable Page givenUp;

  /** The uncompressed size of the tables in use. */
  @GuardedBy("this")
  private long dataBytes;

  /** How many pages the cache had when it last had to evict one; 0 if it never has. */
  private volatile int fullPages;

  /**
   * How many times over the tables in use would fill the cache, in quarters; 0 until it is full.
   */
  private volatile long crowding;

  public BlockCache(PagePool pool) {
    this(pool, 0);
  }

  /** A cache that goes on from some number of pages opened. */
  BlockCache(PagePool pool, long opened) {
    this.pool = pool;
    indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(pool.capacity() - 1);
    int stampBits = Long.SIZE - OFFSET_BITS - indexBits;
    stampShift = Math.max(0, TICKET_PERIOD_BITS - stampBits);
    stampMask = (1L << stampBits) - 1;
    pagesOpened = new AtomicLong(opened);
    pages = new CachePage[pool.capacity()];
    directory = new AtomicLongArray(2 << indexBits);
    for (int i = 0; i < directory.length(); i += 2) {
      directory.setPlain(i, ~((opened >>> stampShift & stampMask) << indexBits));
    }
    Arrays.setAll(pins, _ -> new Pin());
    references = new ReferenceTable(this, pool.capacity());
    pool.setEvictor(this::evict);
  }

  public ReferenceTable references() {
    return references;
  }

  /** Whether the cache is full, and the tables in use would not fit in it. */
  public boolean isCrowded() {
    return crowding >= QUARTERS;
  }

  /** Whether they would not fit in so many times the cache. */
  public boolean isCrowded(double times) {
    return crowding >= (long) (times * QUARTERS);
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

  /** Whether the block will soon be evicted unless {@link #promote} is called. */
  public boolean isAging(long reference) {
    return (directory.getPlain(2 * pageIndex(reference) + 1) & AGING) != 0;
  }

  /** Where a data block belongs that is being loaded again, given its earlier reference. */
  public Queue queueAfter(long evicted) {
    long age = (pagesOpened.get() >>> stampShift) - (evicted >>> (OFFSET_BITS + indexBits));
    boolean recent = !isNote(evicted) && (age & stampMask) << stampShift < pool.capacity();
    return recent ? Queue.PROTECTED : Queue.PROBATION;
  }

  /**
   * Counts a miss of a block from which one row is wanted. Returns {@link #NONE} if the block is
   * worth caching, and otherwise a <em>note</em> of the misses, to be kept in place of its
   * reference. It is worth caching if the misses come so fast that its rows, cached singly, would
   * take twice its size before they are evicted.
   */
  public long missedAgain(long earlier, int rowBytes, int blockBytes) {
    long timeMask = (1L << (OFFSET_BITS + indexBits - MISS_COUNT_BITS)) - 1;
    long now = pagesOpened.get() & timeMask;
    long gap = (now - (earlier >>> MISS_COUNT_BITS)) & timeMask;
    boolean isQuick = isNote(earlier) && 2 * gap * blockBytes <= (long) fullPages * rowBytes;
    long misses = isQuick ? (earlier & ((1 << MISS_COUNT_BITS) - 1)) + 1 : 1;
    return misses >= MISSES_TO_ADMIT ? NONE : now << MISS_COUNT_BITS | misses;
  }

  /** Caches a copy of a block that lies in a read buffer. Its reference may already be stale. */
  public long add(long address, int length, Queue queue, Scratch source) {
    try {
      long reference = reserve(length, queue, source);
      Memory.copy(address, address(reference), length);
      return reference;
    } finally {
      source.pin.block = NONE;
    }
  }

  /**
   * Sets aside room for a block. It cannot be evicted until the caller clears the pin of the buffer
   * that it comes from, if there is one. The caller does so even if this throws.
   */
  public long reserve(int length, Queue queue, @Nullable Scratch source) {
    Pin pin = source != null ? source.pin : new Pin();
    for (int attempt = 0; ; attempt++) {
      long reference = tryReserve(length, queue, pin);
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

  /** Copies an aging block to a new page. Returns its reference, which may already be stale. */
  public long promote(long reference, Queue queue) {
    Pin pin = tryPin(reference); // Making room should not evict the block.
    if (pin == null) {
      return reference;
    }
    try {
      long from = address(reference);
      int length = Memory.getInt(from - LENGTH_BYTES);
      long copy = holds(reference) ? tryReserve(length, queue, pin) : NONE;
      if (copy == NONE) {
        return reference;
      }
      // Copy whole words, since a link may be stored meanwhile and half of one could name another
      // block.
      long to = address(copy);
      for (int at = 0; at < length; at += Long.BYTES) {
        Memory.putLong(to + at, Memory.getLong(from + at));
      }
      return holds(reference) ? copy : reference;
    } finally {
      pin.block = NONE;
    }
  }

  /**
   * Stores a reference inside a cached block, as an index does for its data blocks. It may do
   * nothing, which costs a later miss.
   */
  public void link(long parent, int offsetInParent, long child) {
    Pin pin = tryPin(parent);
    if (pin == null) {
      return;
    }
    try {
      CachePage page = pages[pageIndex(parent)];
      if (page != null && page.ticket == parent >>> OFFSET_BITS && !page.isLeaving) {
        VarHandle.releaseFence();
        Memory.putLong(page.page.address() + offset(parent) + offsetInParent, child);
      }
    } finally {
      pin.block = NONE;
    }
  }

  /**
   * Says by how much the indexes and filters of the tables in use grew or shrank, and their data.
   */
  public synchronized void expect(long moreMetadataBytes, long moreDataBytes) {
    queues.expectMetadata(moreMetadataBytes);
    dataBytes += moreDataBytes;
    updateCrowding();
  }

  /** A page that the cache does without for good, or null if it cannot spare one just now. */
  synchronized @Nullable Page giveUpPage() {
    if (queues.pages() + pool.sparePages() <= LEAST_PAGES) {
      return null;
    }
    Page page = pool.takeSpare();
    page = page != null ? page : evict();
    if (page != null) {
      page.nextFree = givenUp;
      givenUp = page;
    }
    return page;
  }

  @GuardedBy("this")
  private void updateCrowding() {
    long cacheBytes = Math.max(1, (long) (fullPages - SLACK_PAGES) * Page.BYTES);
    long quarters = fullPages == 0 ? 0 : QUARTERS * dataBytes / cacheBytes;
    if (crowding != quarters) { // Write only on a change, since every get reads this cache line.
      crowding = quarters;
    }
  }

  /** A note of misses has the stamp 0, which no page has. */
  private boolean isNote(long reference) {
    return reference >>> (OFFSET_BITS + indexBits) == 0;
  }

  /** Returns null if the block has gone, or all pins are taken. */
  private @Nullable Pin tryPin(long reference) {
    for (int probe = 0; probe < PINS && holds(reference); probe++) {
      Pin pin = pins[Probes.place(probe, PINS)];
      if (pin.tryClaim(reference)) {
        return pin;
      }
    }
    return null;
  }

  /** Moves the pin to the new block. Returns {@link #NONE} if no page can be had just now. */
  private long tryReserve(int length, Queue queue, Pin pin) {
    long pinned = pin.block;
    while (true) {
      CachePage page = filling.get(queue.ordinal());
      int usedBytes = page == null ? Page.BYTES : page.usedBytes;
      int offset = startAfter(usedBytes);
      if (page != null && offset + length <= Page.USABLE_BYTES) {
        long reference = page.ticket << OFFSET_BITS | offset >>> ALIGNMENT_BITS;
        pin.block = reference; // First, since an eviction seals the page and then looks for pins.
        if (page.tryUse(usedBytes, offset + length)) {
          Memory.putInt(page.page.address() + offset - LENGTH_BYTES, length);
          return reference;
        }
        pin.block = pinned;
      } else if (!tryReplace(page, queue)) {
        return NONE;
      }
    }
  }

  /** Gives a queue a new page to fill, unless another thread has. */
  private synchronized boolean tryReplace(@Nullable CachePage full, Queue queue) {
    if (filling.get(queue.ordinal()) != full) {
      return true;
    }
    Page memory = pool.takeSpare();
    memory = memory != null ? memory : evict();
    if (memory != null) {
      filling.set(queue.ordinal(), open(memory, queue));
    }
    return memory != null;
  }

  @GuardedBy("this")
  private CachePage open(Page memory, Queue queue) {
    int index = memory.index();
    long now = pagesOpened.incrementAndGet() >>> stampShift;
    long last = ~directory.get(2 * index) >>> indexBits;
    boolean isLater = ((last - now) & stampMask) > stampMask / 2;
    // The stamp is never 0, or NONE would be a valid reference.
    long stamp = Math.max(1, (isLater ? now : last + 1) & stampMask);
    CachePage page = new CachePage(memory, stamp << indexBits | index);
    queues.add(queue, page);
    pages[index] = page;
    directory.set(2 * index + 1, memory.address());
    directory.set(2 * index, page.ticket);
    return page;
  }

  synchronized @Nullable Page evict() {
    if (fullPages != queues.pages()) {
      fullPages = queues.pages();
      updateCrowding();
    }
    CachePage victim = queues.removeVictim();
    if (victim == null) {
      return null;
    }
    pages[victim.index] = null;
    return victim.page;
  }

  private boolean tryEvict(CachePage page) {
    seal(page);
    boolean isEvicted = false;
    page.isLeaving = true;
    try {
      if (!isPinned(page)) {
        directory.set(2 * page.index, ~page.ticket);
        isEvicted = true;
        VarHandle.storeStoreFence(); // Whoever sees the page's next content also sees it evicted.
      }
      return isEvicted;
    } finally {
      page.isLeaving = isEvicted;
    }
  }

  private boolean isPinned(CachePage page) {
    long first = page.ticket << OFFSET_BITS;
    long last = first | ((1 << OFFSET_BITS) - 1);
    for (Pin pin : pins) {
      if (pin.isWithin(first, last)) {
        return true;
      }
    }
    return pool.isPinned(first, last);
  }

  private void markAging(CachePage page) {
    seal(page);
    directory.set(2 * page.index + 1, page.page.address() | AGING);
  }

  /** Keeps further blocks out of a page. */
  private void seal(CachePage page) {
    page.usedBytes = Page.BYTES;
    for (int queue = 0; queue < filling.length(); queue++) {
      if (filling.get(queue) == page) {
        filling.set(queue, null);
      }
    }
  }

  private CachePage cachePage(long reference) {
    return requireNonNull(pages[pageIndex(reference)]);
  }

  private int pageIndex(long reference) {
    return (int) (reference >>> OFFSET_BITS) & ((1 << indexBits) - 1);
  }

  /**
   * Each block is preceded by its length, in a word that a copy of the previous block cannot
   * overrun.
   */
  private static int startAfter(int usedBytes) {
    return (usedBytes + Long.BYTES + (1 << ALIGNMENT_BITS) - 1) & -(1 << ALIGNMENT_BITS);
  }
}

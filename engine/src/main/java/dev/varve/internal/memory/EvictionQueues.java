package dev.varve.internal.memory;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses the page to evict. Guarded by the cache's lock. */
final class EvictionQueues {
  /**
   * The oldest eighth of a queue is marked as aging, so that its hot blocks are promoted in time.
   */
  private static final int AGING_DIVISOR = 8;

  /** Pages on probation are evicted first, unless they are less than this fraction of the cache. */
  private static final int PROBATION_DIVISOR = 10;

  private final Consumer<CachePage> onAging;
  private final Predicate<CachePage> tryEvict;
  private final Fifo probation = new Fifo();
  private final Fifo protectedPages = new Fifo();
  private final Fifo metadata = new Fifo();
  private long liveMetadataBytes;

  /** {@code tryEvict} ends the validity of a page's blocks, unless the page is busy. */
  EvictionQueues(Consumer<CachePage> onAging, Predicate<CachePage> tryEvict) {
    this.tryEvict = tryEvict;
    this.onAging = onAging;
  }

  void expectMetadata(long bytes) {
    liveMetadataBytes += bytes;
  }

  void add(BlockCache.Queue queue, CachePage page) {
    fifo(queue).add(page);
  }

  int pages() {
    return probation.size + protectedPages.size + metadata.size;
  }

  @Nullable CachePage removeVictim() {
    int pages = pages();
    // Twice the live size, since pages also hold the metadata of tables that have gone.
    long metadataShare = Math.min(pages / 2, 2 * liveMetadataBytes / Page.BYTES + 2);
    CachePage victim = metadata.size > metadataShare ? metadata.removeOldest() : null;
    if (victim == null && probation.size > pages / PROBATION_DIVISOR) {
      victim = probation.removeOldest();
    }
    victim = victim != null ? victim : protectedPages.removeOldest();
    victim = victim != null ? victim : probation.removeOldest();
    return victim != null ? victim : metadata.removeOldest();
  }

  private Fifo fifo(BlockCache.Queue queue) {
    return switch (queue) {
      case PROBATION -> probation;
      case PROTECTED -> protectedPages;
      case METADATA -> metadata;
    };
  }

  /** Linked through its pages, so that a change allocates nothing and cannot fail half way. */
  @SuppressWarnings("ReferenceEquality")
  private final class Fifo {
    @Nullable CachePage oldest;

    /** The oldest page that has not been given notice. */
    @Nullable CachePage young;

    /** The last page, or null if there is none. */
    @Nullable CachePage last;

    int size;
    int aging;

    void add(CachePage page) {
      if (last == null) {
        oldest = page;
      } else {
        last.younger = page;
      }
      last = page;
      young = young == null ? page : young;
      size++;
    }

    @Nullable CachePage removeOldest() {
      while (young != null && aging <= Math.ceilDiv(size, AGING_DIVISOR)) {
        CachePage next = young;
        onAging.accept(next);
        young = next.younger;
        aging++;
      }
      CachePage older = null;
      CachePage page = oldest;
      int position = 0;
      for (; page != null && !tryEvict.test(page); position++) {
        older = page;
        page = page.younger;
      }
      if (page == null) {
        return null;
      }
      if (older == null) {
        oldest = page.younger;
      } else {
        older.younger = page.younger;
      }
      last = last == page ? older : last;
      young = young == page ? page.younger : young;
      aging -= position < aging ? 1 : 0;
      size--;
      return page;
    }
  }
}

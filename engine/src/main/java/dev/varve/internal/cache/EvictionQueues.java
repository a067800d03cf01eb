package dev.varve.internal.cache;

import dev.varve.internal.memory.Page;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Chooses the page to evict. Guarded by the cache's lock. */
final class EvictionQueues {
  /** The part of a queue that is given notice before it goes. */
  private static final int AGING_DIVISOR = 8;

  /** The part of the cache below which probation is not squeezed. */
  private static final int PROBATION_DIVISOR = 10;

  private final Consumer<CachePage> onAging;
  private final Fifo probation = new Fifo();
  private final Fifo protectedPages = new Fifo();
  private final Fifo metadata = new Fifo();
  private long liveMetadataBytes;

  EvictionQueues(Consumer<CachePage> onAging) {
    this.onAging = onAging;
  }

  void expectMetadata(long bytes) {
    liveMetadataBytes += bytes;
  }

  /** The page that takes a queue's next block, if it has room. */
  @Nullable CachePage newest(BlockCache.Queue queue) {
    return fifo(queue).young.peekLast();
  }

  void add(BlockCache.Queue queue, CachePage page) {
    fifo(queue).young.addLast(page);
  }

  @Nullable CachePage removeVictim() {
    int pages = probation.size() + protectedPages.size() + metadata.size();
    // Twice the live size, since pages also hold the metadata of tables that have gone.
    long metadataShare = Math.min(pages / 2, 2 * liveMetadataBytes / Page.BYTES + 2);
    CachePage victim = metadata.size() > metadataShare ? metadata.removeOldest() : null;
    if (victim == null && probation.size() > pages / PROBATION_DIVISOR) {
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

  private final class Fifo {
    final ArrayDeque<CachePage> aging = new ArrayDeque<>();
    final ArrayDeque<CachePage> young = new ArrayDeque<>();

    int size() {
      return aging.size() + young.size();
    }

    @Nullable CachePage removeOldest() {
      while (!young.isEmpty() && aging.size() <= Math.ceilDiv(size(), AGING_DIVISOR)) {
        aging.addLast(young.removeFirst());
        onAging.accept(aging.getLast());
      }
      CachePage victim = removeIdle(aging);
      return victim != null ? victim : removeIdle(young);
    }

    private static @Nullable CachePage removeIdle(ArrayDeque<CachePage> pages) {
      for (Iterator<CachePage> each = pages.iterator(); each.hasNext(); ) {
        CachePage page = each.next();
        if (page.fillers == 0) {
          each.remove();
          return page;
        }
      }
      return null;
    }
  }
}

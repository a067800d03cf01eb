package dev.varve.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.fs.CheckedAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A read waits until the cache has a page for it, so nothing may take the cache's last pages. */
class CacheFloorTest {
  private final CheckedAllocator allocator = new CheckedAllocator();
  private final PagePool pool = new PagePool(allocator, 16 << 20);
  private final BlockCache cache = new BlockCache(pool);
  private final int floor = pool.capacity() / 8;

  /** Kept reachable, or the pool would take them back. */
  private final List<Page> held = new ArrayList<>();

  @AfterEach
  void close() {
    pool.close();
    allocator.assertClean();
  }

  @Test
  @Timeout(60)
  void threadsThatTakePagesAtOnceLeaveTheCacheItsEighth() {
    for (int page = 0; page < pool.capacity(); page++) {
      cache.reserve(Page.BYTES * 3 / 4, BlockCache.Queue.PROBATION, null);
    }
    while (held.size() < pool.capacity() - floor - 1) {
      held.add(pool.take());
    }
    int takers = floor + 1;
    Phaser together = new Phaser(takers);
    pool.setEvictor(() -> {
      together.arriveAndAwaitAdvance();
      return cache.evict();
    });
    try (var threads = Executors.newCachedThreadPool()) {
      Stream.generate(() -> CompletableFuture.supplyAsync(pool::take, threads))
          .limit(takers)
          .toList()
          .forEach(page -> held.add(page.join()));
    }

    assertThat(held.stream().filter(page -> page.index() != Page.OVERDRAFT))
        .hasSize(pool.capacity() - floor);
    assertThat(Stream.generate(pool::takeSpare).takeWhile(page -> page != null)).hasSize(floor);
  }

  @Test
  void theTableOfReferencesLeavesTwoPagesThatTheCacheHasYetToFill() {
    while (held.size() < pool.capacity() - 3) {
      held.add(pool.takeSpare());
    }
    assertThat(cache.giveUpPage()).isNotNull();
    assertThat(cache.giveUpPage()).isNull();
  }
}

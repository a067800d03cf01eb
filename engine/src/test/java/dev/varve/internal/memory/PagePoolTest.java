package dev.varve.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.fs.CheckedAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What an {@code Error} keeps from being released comes back all the same. */
class PagePoolTest {
  private static final long BUDGET_BYTES = 16 << 20;

  private final CheckedAllocator allocator = new CheckedAllocator();

  @Test
  void scratchPagesWhoseReleaseFailedKeepNoReaderWaiting() {
    try (PagePool pool = new PagePool(allocator, BUDGET_BYTES)) {
      for (int read = 0; read < 10 * pool.scratchPages(); read++) {
        pool.takeScratch(Page.BYTES).isInUse = false;
      }
      assertThat(pool.pagesInUse()).isLessThanOrEqualTo(pool.scratchPages());
    }
    allocator.assertClean();
  }

  @Test
  @Timeout(60)
  void pagesThatWereDroppedReturnOnceTheyAreCollected() throws InterruptedException {
    try (PagePool pool = new PagePool(allocator, BUDGET_BYTES)) {
      for (int page = 0; page < pool.capacity() + 5; page++) {
        pool.take();
      }
      System.gc();
      while (pool.pagesInUse() > 0) {
        pool.release(pool.take());
        Thread.sleep(1);
      }
      assertThat(pool.committedBytes()).isLessThanOrEqualTo(BUDGET_BYTES);
    }
    allocator.assertClean();
  }
}

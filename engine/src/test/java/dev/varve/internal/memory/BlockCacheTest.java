package dev.varve.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.io.Platform;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A reference holds only for the block that it was given for, however long the cache has run. */
class BlockCacheTest {
  private static final int BLOCK_BYTES = Page.BYTES * 3 / 4;

  /** A promotion copies whole words, while another thread may be storing the next length. */
  @Test
  void theLastWordOfAnEntryNeverHoldsTheLengthOfTheNext() {
    try (PagePool pool = new PagePool(Platform.allocator(), 16 << 20)) {
      BlockCache cache = new BlockCache(pool);
      for (int length = 1; length <= 200; length++) {
        long entry = cache.address(cache.reserve(length, BlockCache.Queue.PROBATION, null));
        long next = cache.address(cache.reserve(1, BlockCache.Queue.PROBATION, null));

        assertThat(entry + Math.ceilDiv(length, Long.BYTES) * (long) Long.BYTES)
            .as("the end of an entry of %d bytes", length)
            .isLessThanOrEqualTo(next - Integer.BYTES);
      }
    }
  }

  /** Each starts just before a count at which some width of ticket has run out. */
  @ParameterizedTest
  @CsvSource({"24, 30", "24, 40", "24, 46", "34, 36", "34, 40", "36, 34", "36, 40"})
  void noReferenceIsNoneOrHoldsAfterItsEviction(int budgetBits, int pagesOpenedBits) {
    try (PagePool pool = new PagePool(Platform.allocator(), 1L << budgetBits)) {
      BlockCache cache = new BlockCache(pool, (1L << pagesOpenedBits) - 10);
      Set<Long> earlier = new HashSet<>();
      for (int round = 0; round < 30; round++) {
        long reference = cache.reserve(BLOCK_BYTES, BlockCache.Queue.PROBATION, null);
        assertThat(cache.holds(reference)).isTrue();
        assertThat(cache.holds(BlockCache.NONE)).isFalse();
        assertThat(earlier).noneMatch(cache::holds);
        earlier.add(reference);
        // The next block gets the same page again.
        pool.release(cache.evict());
      }
    }
  }

  @Test
  void aLargeBudgetTakesNoTicketAgainAfter256TiB() {
    assertThat(firstReference(1L << 40, 5000))
        .isNotEqualTo(firstReference(1L << 40, (1L << 30) + 5000));
  }

  private static long firstReference(long budgetBytes, long pagesOpened) {
    try (PagePool pool = new PagePool(Platform.allocator(), budgetBytes)) {
      return new BlockCache(pool, pagesOpened).reserve(1, BlockCache.Queue.PROBATION, null);
    }
  }
}

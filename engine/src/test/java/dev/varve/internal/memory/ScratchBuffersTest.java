package dev.varve.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.io.Platform;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ScratchBuffersTest {
  private static final int READ_BYTES = 16 << 10;

  @AutoClose private final PagePool pool = new PagePool(Platform.allocator(), 16 << 20);

  @ParameterizedTest
  @ValueSource(ints = {16, 160})
  void eachMebibyteOfBudgetServesTwoReadsOfABlock(int mebibytes) {
    try (PagePool sized = new PagePool(Platform.allocator(), (long) mebibytes << 20)) {
      List<Scratch> buffers = take(sized, 2 * mebibytes);

      assertThat(buffers).map(Page::address).doesNotHaveDuplicates();
      assertThat(sized.pagesInUse()).isEqualTo(sized.capacity() / 16);
    }
  }

  @Test
  void thoseThatWaitAreServedInTurn() throws Exception {
    Scratch only = take(pool, 32).getFirst();
    List<FutureTask<Scratch>> line = new ArrayList<>();
    for (int place = 0; place < 20; place++) {
      line.add(new FutureTask<>(() -> pool.takeScratch(READ_BYTES)));
      Thread waiter = Thread.ofVirtual().start(line.getLast());
      while (waiter.getState() != Thread.State.WAITING) {
        Thread.sleep(1);
      }
    }
    for (FutureTask<Scratch> next : line) {
      assertThat(next).isNotDone();
      release(only);
      assertThat(next.get()).isSameAs(only);
    }
  }

  @Test
  void theCacheGetsBackThePagesOfABurstButNoneInUse() {
    BlockCache cache = new BlockCache(pool);
    List<Scratch> buffers = take(pool, 32);
    buffers.stream().filter(it -> buffers.indexOf(it) % 8 > 0).forEach(this::release);
    fill(cache);
    assertThat(pool.pagesInUse()).isEqualTo(4);

    buffers.forEach(this::release);
    fill(cache);

    assertThat(pool.pagesInUse()).isOne();
  }

  /** A reader holds its buffer whenever it makes the cache ask for a page. */
  @ParameterizedTest
  @ValueSource(ints = {0, 8, 16, 31})
  void aLoneReaderKeepsOnlyItsOwnPageFromTheCache(int own) {
    BlockCache cache = new BlockCache(pool);
    List<Scratch> others = new ArrayList<>(take(pool, 32));
    Scratch held = others.remove(own);
    others.forEach(this::release);

    fill(cache);

    assertThat(pool.pagesInUse()).isOne();
    assertThat(pool.takeScratch(READ_BYTES).index()).isEqualTo(held.index());
  }

  private void fill(BlockCache cache) {
    for (int page = 0; page < 2 * pool.capacity(); page++) {
      cache.reserve(Page.BYTES * 3 / 4, BlockCache.Queue.PROBATION, null);
    }
  }

  private void release(Scratch buffer) {
    buffer.isInUse = false;
    pool.releaseScratch(buffer);
  }

  /** In the order of their pages. */
  private static List<Scratch> take(PagePool pool, int count) {
    return Stream.generate(() -> pool.takeScratch(READ_BYTES))
        .limit(count)
        .sorted(Comparator.comparingInt(Page::index))
        .toList();
  }
}

package dev.varve.internal.memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.varve.io.Memory;
import dev.varve.testing.RecycledSlabs;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.JZ_Result;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A block that holds was read right, and nobody writes to a page that has been evicted. */
public final class BlockCacheStress {
  /** With the word that holds the next block's length, it fills a cache line. */
  private static final int BLOCK_BYTES = 64 - Long.BYTES;

  private static final long CACHED = 1;
  private static final long REUSED = 2;

  private BlockCacheStress() {}

  /** A cache of one block, with room for the next on the cache line after it. */
  private static final class OneBlock {
    final PagePool pool = RecycledSlabs.newPool();
    final BlockCache cache = new BlockCache(pool);
    final long block = cache.reserve(BLOCK_BYTES, BlockCache.Queue.PROBATION, null);
    final long address = cache.address(block);
    boolean isEvicted;

    OneBlock() {
      Memory.putLong(address, CACHED);
    }

    void evictAndReuse() {
      Page page = cache.evict();
      isEvicted = page != null && page.address() + BlockCache.offset(block) == address;
      if (isEvicted) {
        Memory.putLong(address, REUSED);
        Memory.putLong(address + 64, REUSED);
      }
    }

    /** Returns whether the page's next owner has found it changed. */
    boolean close() {
      boolean isSpoilt =
          isEvicted
              && (Memory.getLong(address) != REUSED || Memory.getLong(address + 64) != REUSED);
      pool.close();
      return isSpoilt;
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"1, true", ".*, false"},
      expect = ACCEPTABLE,
      desc = "Right, or known to be stale")
  @Outcome(expect = FORBIDDEN, desc = "The ticket vouches for another's bytes")
  public static class ReadDuringEviction {
    private final OneBlock one = new OneBlock();

    @Actor
    public void read(JZ_Result result) {
      // It reads until the eviction, so as to be there when it happens.
      for (int turn = 0; turn < 200 && (turn == 0 || (result.r1 == CACHED && result.r2)); turn++) {
        result.r1 = Memory.getLong(one.address);
        result.r2 = one.cache.holds(one.block);
      }
    }

    @Actor
    public void evict() {
      one.evictAndReuse();
    }

    @Arbiter
    public void close() {
      one.close();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = ".*, false", expect = ACCEPTABLE, desc = "Evicted or not, the page is intact")
  @Outcome(expect = FORBIDDEN, desc = "The link went into the page's next content")
  public static class LinkDuringEviction {
    private final OneBlock one = new OneBlock();

    @Actor
    public void link() {
      for (int turn = 0; turn < 10; turn++) {
        one.cache.link(one.block, 0, 7);
      }
    }

    @Actor
    public void evict() {
      one.evictAndReuse();
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r1 = one.isEvicted;
      result.r2 = one.close();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The block stays while it is filled")
  @Outcome(expect = FORBIDDEN, desc = "It was evicted meanwhile")
  public static class FillDuringEviction {
    private final OneBlock one = new OneBlock();
    private final Scratch source = one.pool.takeScratch(BLOCK_BYTES);

    @Actor
    public void fill(ZZ_Result result) {
      result.r1 = true;
      for (int turn = 0; turn < 10; turn++) {
        long block = one.cache.reserve(BLOCK_BYTES, BlockCache.Queue.PROBATION, source);
        Memory.putLong(one.cache.address(block), CACHED);
        result.r1 &= one.cache.holds(block);
        source.pin.block = BlockCache.NONE;
      }
    }

    @Actor
    public void evict() {
      one.evictAndReuse();
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r2 = one.close();
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"0", "1"},
      expect = ACCEPTABLE,
      desc = "No copy, or a true one")
  @Outcome(expect = FORBIDDEN, desc = "The copy has the page's next content")
  public static class PromoteDuringEviction {
    private final OneBlock one = new OneBlock();

    public PromoteDuringEviction() {
      one.cache.reserve(BLOCK_BYTES, BlockCache.Queue.PROTECTED, null);
    }

    @Actor
    public void promote(J_Result result) {
      for (int turn = 0; turn < 10; turn++) {
        long copy = one.cache.promote(one.block, BlockCache.Queue.PROTECTED);
        long content = Memory.getLong(one.cache.address(copy));
        result.r1 |= one.cache.holds(copy) ? content : 0;
      }
    }

    @Actor
    public void evict() {
      one.evictAndReuse();
    }

    @Arbiter
    public void close() {
      one.close();
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"128, 192", "192, 128"},
      expect = ACCEPTABLE,
      desc = "One after the other")
  @Outcome(expect = FORBIDDEN, desc = "They overlap, or waste room")
  public static class TwoReserve {
    private final OneBlock one = new OneBlock();

    @Actor
    public void first(II_Result offsets) {
      offsets.r1 = BlockCache.offset(one.cache.reserve(1, BlockCache.Queue.PROBATION, null));
    }

    @Actor
    public void second(II_Result offsets) {
      offsets.r2 = BlockCache.offset(one.cache.reserve(1, BlockCache.Queue.PROBATION, null));
    }

    @Arbiter
    public void close() {
      one.close();
    }
  }
}

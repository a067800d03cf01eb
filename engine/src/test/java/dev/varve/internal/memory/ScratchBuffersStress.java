package dev.varve.internal.memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.varve.testing.RecycledSlabs;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** A buffer has one holder, and its page does not go back to the pool under it. */
public final class ScratchBuffersStress {
  private ScratchBuffersStress() {}

  /** The one buffer there can be, which is idle. */
  private static ScratchBuffers oneBuffer(PagePool pool) {
    ScratchBuffers buffers = new ScratchBuffers(pool, Page.BYTES, 1);
    buffers.take().isInUse = false;
    return buffers;
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"1, 2", "2, 1"},
      expect = ACCEPTABLE,
      desc = "In turn")
  @Outcome(expect = FORBIDDEN, desc = "Both held it at once")
  public static class TwoTake {
    private final PagePool pool = RecycledSlabs.newPool();
    private final ScratchBuffers buffers = oneBuffer(pool);
    private int turns;

    @Actor
    public void first(II_Result result) {
      result.r1 = takeTurn();
    }

    @Actor
    public void second(II_Result result) {
      result.r2 = takeTurn();
    }

    @Arbiter
    public void close() {
      pool.close();
    }

    private int takeTurn() {
      Scratch buffer = buffers.take();
      int turn = ++turns;
      buffer.isInUse = false;
      buffers.wakeFirstInLine();
      return turn;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = ".*, 1", expect = ACCEPTABLE, desc = "Trimmed or not, the reader has a page")
  @Outcome(expect = FORBIDDEN, desc = "Its page is in the pool")
  public static class TakeDuringTrim {
    private final PagePool pool = RecycledSlabs.newPool();
    private final ScratchBuffers buffers = oneBuffer(pool);

    @Actor
    public void take() {
      buffers.take();
    }

    @Actor
    public void trim(ZI_Result result) {
      synchronized (pool) {
        result.r1 = buffers.trim(0);
      }
    }

    @Arbiter
    public void count(ZI_Result result) {
      result.r2 = pool.pagesInUse();
      pool.close();
    }
  }
}

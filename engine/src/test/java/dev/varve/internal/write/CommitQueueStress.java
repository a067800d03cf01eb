package dev.varve.internal.write;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.varve.internal.entry.WriteBatch;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.write.CommitQueue.Request;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Each queued commit is made once, and no writer sleeps through its outcome. */
public final class CommitQueueStress {
  private static final WriteBatch BATCH = new WriteBatch();

  private CommitQueueStress() {}

  private static Request request() {
    return new Request(BATCH, Precondition.NONE);
  }

  private static int length(Request oldest) {
    return oldest == null ? 0 : 1 + length(oldest.next);
  }

  @JCStressTest
  @State
  @Outcome(id = "2, 0, 0", expect = ACCEPTABLE, desc = "The leader takes both")
  @Outcome(id = "1, 1, 1", expect = ACCEPTABLE, desc = "The late one knows that it is first")
  @Outcome(expect = FORBIDDEN, desc = "A request is lost, taken twice, or has nobody to lead it")
  public static class AddAndTake {
    private final CommitQueue queue = new CommitQueue();

    public AddAndTake() {
      var _ = queue.add(request());
    }

    @Actor
    public void lead(III_Result result) {
      result.r1 = length(queue.takeAll());
    }

    @Actor
    public void join(III_Result result) {
      result.r2 = queue.add(request()) ? 1 : 0;
    }

    @Arbiter
    public void leadAgain(III_Result result) {
      result.r3 = length(queue.takeAll());
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, true", expect = FORBIDDEN, desc = "Both would commit the batch")
  @Outcome(expect = ACCEPTABLE, desc = "At most one has it")
  public static class TakeAndAbandon {
    private final Request request = request();

    @Actor
    public void lead(ZZ_Result has) {
      has.r1 = request.take();
    }

    @Actor
    public void leave(ZZ_Result has) {
      has.r2 = request.abandon();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "0, 0, 0", expect = FORBIDDEN, desc = "The writer sleeps, and is not woken")
  @Outcome(
      id = {"1, 0, 0", "., 1, 7"},
      expect = ACCEPTABLE,
      desc = "It is woken, or sees the whole outcome")
  @Outcome(expect = FORBIDDEN, desc = "The outcome is seen without its sequence number")
  public static class FinishAndPark {
    private final Request request = request();

    @Actor
    public void finish(III_Result result) {
      request.lastSequence = 7;
      request.state = Request.COMMITTED;
      result.r1 = request.isParked ? 1 : 0;
    }

    @Actor
    public void park(III_Result result) {
      request.isParked = true;
      if (request.hasOutcome()) {
        result.r2 = 1;
        result.r3 = (int) request.lastSequence;
      }
    }
  }
}

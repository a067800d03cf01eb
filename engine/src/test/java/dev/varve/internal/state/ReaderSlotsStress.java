package dev.varve.internal.state;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** No two reads share a slot, and none escapes the search for the oldest view. */
public final class ReaderSlotsStress {
  private static final long LATE_VIEW = 9;

  private ReaderSlotsStress() {}

  /** Slots whose fixed ones are all taken, so that the next claim makes the overflow table. */
  private static ReaderSlots crowded() {
    ReaderSlots slots = new ReaderSlots();
    slots.forEach(slot -> slot.view = LATE_VIEW);
    return slots;
  }

  @JCStressTest
  @State
  @Outcome(id = "1, 2", expect = ACCEPTABLE, desc = "Each is found until it ends")
  @Outcome(expect = FORBIDDEN, desc = "A read is lost")
  public static class TwoOverflow {
    private final ReaderSlots slots = crowded();
    private ReaderSlots.Slot first;
    private ReaderSlots.Slot second;

    @Actor
    public void one() {
      first = slots.claim(1);
    }

    @Actor
    public void another() {
      second = slots.claim(2);
    }

    @Arbiter
    public void endInTurn(JJ_Result oldest) {
      oldest.r1 = slots.oldest();
      ReaderSlots.release(first);
      oldest.r2 = slots.oldest();
      ReaderSlots.release(second);
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"1, 1", "2, .*"},
      expect = ACCEPTABLE,
      desc = "The read is seen, or uses the new view")
  @Outcome(expect = FORBIDDEN, desc = "A view would be freed under its reader")
  public static class ClaimDuringReclaim {
    private final ReaderSlots slots = crowded();
    private volatile long current = 1;

    @SuppressWarnings("UnusedVariable") // A read holds on to its slot.
    private ReaderSlots.Slot held;

    @Actor
    public void read(JJ_Result views) {
      held = slots.claim(current);
      views.r1 = current;
    }

    @Actor
    public void publish(JJ_Result views) {
      current = 2;
      views.r2 = slots.oldest();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "2, 0", expect = ACCEPTABLE, desc = "Only the later read is left")
  @Outcome(expect = FORBIDDEN, desc = "A mark has hidden a read, or outlived one")
  public static class MarkDuringRelease {
    private final ReaderSlots slots = new ReaderSlots();
    private final ReaderSlots.Slot earlier = slots.claim(1);
    private ReaderSlots.Slot later;

    public MarkDuringRelease() {
      slots.forEach(slot -> slot.isVirtual = true);
    }

    @Actor
    public void read() {
      ReaderSlots.release(earlier);
      later = slots.claim(2);
    }

    @Actor
    public void mark() {
      slots.markAll();
    }

    @Arbiter
    public void end(JJ_Result left) {
      left.r1 = slots.oldest();
      ReaderSlots.release(later);
      left.r2 = slots.countMarked();
    }
  }
}

package dev.varve.internal.state;

import dev.varve.internal.scheduler.Carriers;
import dev.varve.internal.scheduler.Gate;
import dev.varve.internal.scheduler.Waiting;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Frees the carriers for reads that have lost theirs half way. Such a read keeps flushed memtables
 * in memory, and so in the end stops the writers.
 *
 * <p>The JDK's scheduler stays with one queue of virtual threads until that is empty. Busy callers
 * can keep it full, while the reads that have waited for a monitor sit in another. So the callers
 * mark the reads in progress now and then. If a marked read is still there at the next look, new
 * calls from virtual threads wait at a gate for a moment, where they hold nothing.
 *
 * <p>A read that is stuck for another reason costs virtual threads two steps in each 100 ms.
 */
final class StrandedReads {
  /** Far longer than a read, and well short of the time that fills a write buffer. */
  private static final long LOOK_NANOS = 100_000_000;

  /** A pause goes on in such steps, for as long as marked reads keep ending. */
  private static final long STEP_NANOS = 1_000_000;

  /** Bounds the delay of cached reads, when it is a slow device that the marked ones wait for. */
  private static final int MAX_STEPS = 10;

  private final ReaderSlots slots;
  private final Gate gate = new Gate(System::nanoTime);
  private final AtomicLong nextLookNanos = new AtomicLong(System.nanoTime());

  /** Linked now, since a lambda that is first linked on a full heap may never work. */
  private final Runnable pause = this::pause;

  StrandedReads(ReaderSlots slots) {
    this.slots = slots;
  }

  /** For a virtual thread at the start of a call on so many keys. */
  void giveWay(int keys) {
    if (Carriers.share(keys)) {
      long now = System.nanoTime();
      long due = nextLookNanos.get();
      if (now - due >= 0 && nextLookNanos.compareAndSet(due, now + LOOK_NANOS)) {
        look(now);
      }
    }
    gate.pass();
  }

  private void look(long startNanos) {
    int stranded = slots.countMarked();
    if (stranded > 0) {
      gate.closeFor(pause);
      int left = slots.countMarked();
      if (left > 0 && left < stranded) {
        long now = System.nanoTime();
        nextLookNanos.set(now + (now - startNanos)); // New calls get half of the time.
        return;
      }
    }
    slots.markAll();
    nextLookNanos.set(System.nanoTime() + LOOK_NANOS);
  }

  private void pause() {
    // The first step is not judged, since the busy threads may need all of it to reach the gate.
    int before = Integer.MAX_VALUE;
    for (int step = 0; step < MAX_STEPS; step++) {
      Waiting.park(STEP_NANOS);
      int left = slots.countMarked();
      if (left == 0 || left == before) {
        return;
      }
      before = left;
    }
  }
}

package dev.varve.internal.scheduler;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Makes a virtual thread that keeps calling leave its carrier now and then.
 *
 * <p>The JDK preempts no virtual thread. One that waits for a carrier may have a read buffer, or be
 * next at a lock, and then platform threads wait with it. A yield is not enough, since threads that
 * yield go ahead of those that were woken. So this parks.
 */
public final class Carriers {
  /** Only one call in so many reads the clock. */
  private static final int CALLS_PER_LOOK = 64;

  /** A park takes about a two-hundredth of this. */
  private static final long TURN_NANOS = 10_000_000;

  private static final int PLACES = 256;

  // Hints that the threads of one place share without a lock.
  private static final long[] TURN_STARTS = new long[PLACES];
  private static final long[] NEWEST_THREADS = new long[PLACES];

  private Carriers() {}

  /** For the start of a call, before it holds anything that other threads need. */
  public static void share() {
    Thread self = Thread.currentThread();
    if (self.isVirtual() && ThreadLocalRandom.current().nextInt(CALLS_PER_LOOK) == 0) {
      endTurnIfOver(self.threadId());
    }
  }

  private static void endTurnIfOver(long thread) {
    int place = (int) thread & (PLACES - 1);
    long now = System.nanoTime();
    if (Math.abs(now - TURN_STARTS[place]) < TURN_NANOS) {
      return;
    }
    TURN_STARTS[place] = now;
    if (thread > NEWEST_THREADS[place]) {
      NEWEST_THREADS[place] = thread; // It may serve one request only, which should not pay.
    } else {
      Waiting.park(1);
    }
  }
}

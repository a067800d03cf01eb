package dev.varve.internal.scheduler;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Parks a busy virtual thread now and then, so that other virtual threads can use its carrier.
 *
 * <p>The JDK does not preempt virtual threads. A thread that is waiting for a carrier may hold a
 * read buffer or be next in line for a lock, and then it holds up platform threads too. Yielding
 * would not help, because the JDK runs a thread that yields ahead of threads that were woken.
 */
public final class Carriers {
  /** The clock is read about once for so many keys. */
  private static final int KEYS_PER_LOOK = 64;

  /** How long a thread runs between parks. A park costs about a two-hundredth of this. */
  private static final long TURN_NANOS = 10_000_000;

  private static final int PLACES = 256;

  // Threads whose ids map to the same index share these without a lock. A race is harmless.
  private static final long[] TURN_STARTS = new long[PLACES];
  private static final long[] NEWEST_THREADS = new long[PLACES];

  private Carriers() {}

  /**
   * For a virtual thread at the start of a call on so many keys. Returns whether this is one of the
   * few calls that read the clock.
   */
  public static boolean share(int keys) {
    boolean looks = ThreadLocalRandom.current().nextInt(KEYS_PER_LOOK) < keys;
    if (looks) {
      endTurnIfOver(Thread.currentThread().threadId());
    }
    return looks;
  }

  private static void endTurnIfOver(long thread) {
    int place = (int) thread & (PLACES - 1);
    long now = System.nanoTime();
    if (Math.abs(now - TURN_STARTS[place]) < TURN_NANOS) {
      return;
    }
    TURN_STARTS[place] = now;
    if (thread > NEWEST_THREADS[place]) {
      // A new thread may serve just one request, which should not be delayed by a park.
      NEWEST_THREADS[place] = thread;
    } else {
      Waiting.park(1);
    }
  }
}

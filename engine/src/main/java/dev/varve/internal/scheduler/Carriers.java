package dev.varve.internal.scheduler;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Parks a busy virtual thread now and then, so that other virtual threads can use its carrier.
 *
 * <p>The JDK does not preempt virtual threads. A thread that is waiting for a carrier may hold a
 * read buffer or be next in line for a lock, and then it holds up platform threads too. Yielding
 * would not help, because the JDK runs a thread that yields ahead of threads that were woken.
 *
 * <p>A park helps only the threads in the timer's queue, since a carrier stays with one queue until
 * that is empty. Busy threads that park by turns never let it empty. So now and then they all pause
 * at once, which sends the carriers to the other queues.
 */
public final class Carriers {
  /** The clock is read about once for so many keys. */
  private static final int KEYS_PER_LOOK = 64;

  /** How long a thread runs between parks. A park costs about a two-hundredth of this. */
  private static final long TURN_NANOS = 10_000_000;

  /** The least time between pauses. A pause costs about a hundredth of this. */
  private static final long PERIOD_NANOS = 50_000_000;

  /** The fewest turns between pauses, so that under 1% of a quiet thread's calls make one. */
  private static final int PERIOD_TURNS = 3;

  /** Long enough for a carrier to find the timer's queue empty. */
  private static final long PAUSE_STEP_NANOS = 200_000;

  private static final Gate GATE = new Gate(System::nanoTime);
  private static final Runnable PAUSE = Carriers::pause;

  private static final int PLACES = 256;

  // Threads whose ids map to the same index share these without a lock. A race is harmless.
  private static final long[] TURN_STARTS = new long[PLACES];
  private static final long[] NEWEST_THREADS = new long[PLACES];

  // All threads share these in the same way.
  private static long periodStart;
  private static int turnsInPeriod;

  private Carriers() {}

  /**
   * For a virtual thread at the start of a call on so many keys. Returns whether this is one of the
   * few calls that read the clock.
   */
  public static boolean share(int keys) {
    // A thread that has waited at the gate must not park too, or it would fill the next pause.
    boolean looks = !GATE.pass() && ThreadLocalRandom.current().nextInt(KEYS_PER_LOOK) < keys;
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
    } else if (endsPeriod(now)) {
      GATE.closeFor(PAUSE);
    } else {
      Waiting.park(1);
    }
  }

  private static boolean endsPeriod(long now) {
    if (++turnsInPeriod < PERIOD_TURNS || Math.abs(now - periodStart) < PERIOD_NANOS) {
      return false;
    }
    periodStart = now;
    turnsInPeriod = 0;
    return true;
  }

  /** The busy threads reach the gate during the first park, and the others run in the second. */
  private static void pause() {
    Waiting.park(PAUSE_STEP_NANOS);
    Waiting.park(PAUSE_STEP_NANOS);
  }
}

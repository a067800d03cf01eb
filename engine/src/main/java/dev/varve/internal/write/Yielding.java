package dev.varve.internal.write;

/**
 * Decides whether writers may wait by yielding their core to each other, which costs a fifth of a
 * park and its wake-up. A yield to a thread that is not a writer loses a whole time slice, so when
 * that happens nobody yields for a while.
 *
 * <p>The fields are hints that threads share without a lock.
 */
final class Yielding {
  /** A yield that takes longer than this has lost a time slice. */
  static final long MIN_SLOW_NANOS = 500_000;

  /** The pause is at most this many times the slow yield, so such yields waste 1/32 of the time. */
  private static final int MAX_PAUSE_FACTOR = 32;

  private static final long MAX_PAUSE_NANOS = 1_000_000_000;

  private int pauseFactor = 1;
  private long pauseEndNanos = System.nanoTime();

  boolean isAllowed(long nowNanos) {
    return nowNanos - pauseEndNanos > 0;
  }

  void noteSlow(long startNanos, long nanos) {
    long sinceLast = startNanos - pauseEndNanos;
    if (sinceLast > 0) { // Otherwise another writer has met the same delay.
      pauseFactor = sinceLast < 4 * nanos ? Math.min(2 * pauseFactor, MAX_PAUSE_FACTOR) : 1;
      pauseEndNanos = startNanos + nanos + Math.min(pauseFactor * nanos, MAX_PAUSE_NANOS);
    }
  }
}

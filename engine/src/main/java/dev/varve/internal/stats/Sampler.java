package dev.varve.internal.stats;

import dev.varve.internal.scheduler.Clock;

/**
 * Chooses the calls to time for a {@link Histogram}. Two readings of the clock cost a tenth of a
 * cached get, so it times about one call in each 0.1 ms. It is meant for one thread at a time. A
 * race only skews a count.
 */
public final class Sampler {
  /** What {@link #begin} returns for a call that is not timed. */
  public static final long UNTIMED = Long.MIN_VALUE;

  private static final long INTERVAL_NANOS = 100_000;
  private static final int MAX_STRIDE = 256;

  private final Histogram histogram;
  private final Clock clock;
  private int countdown = 1;
  private int stride = 1;

  /** How many calls the one that is being timed stands for, and the next will. */
  private int weight;

  private int nextWeight = 1;
  private long lastNanos;

  public Sampler(Histogram histogram, Clock clock) {
    this.histogram = histogram;
    this.clock = clock;
  }

  public long begin() {
    return --countdown > 0 ? UNTIMED : sample();
  }

  public void end(long start) {
    if (start != UNTIMED) {
      histogram.add(clock.nanoTime() - start, weight);
    }
  }

  private long sample() {
    long now = clock.nanoTime();
    weight = nextWeight;
    long fitting = INTERVAL_NANOS * weight / Math.max(1, now - lastNanos);
    int next = Math.clamp(fitting, 1, Math.clamp(2L * stride, 1, MAX_STRIDE));
    stride = next;
    // Vary the stride by the clock's low bits, so that it does not lock onto a pattern of calls.
    nextWeight = next - Math.floorMod(now >>> 4, Math.max(1, next / 4));
    countdown = nextWeight;
    lastNanos = now;
    return now;
  }
}

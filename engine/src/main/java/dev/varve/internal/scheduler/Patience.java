package dev.varve.internal.scheduler;

import dev.varve.error.StoreException;
import org.jspecify.annotations.Nullable;

/** The timeout of one call, shared by all its waits, and whether an interrupt ends them. */
public final class Patience {
  /**
   * An interrupt takes effect only after this long, so that a thread with a stale interrupt flag
   * still gets through the usual short waits.
   */
  private static final long INTERRUPT_GRACE_NANOS = 1_000_000_000;

  private final Clock clock;
  private final long startNanos;
  private final long timeoutNanos;
  private final @Nullable String whenInterrupted;

  private Patience(Clock clock, long timeoutNanos, @Nullable String whenInterrupted) {
    this.clock = clock;
    this.startNanos = clock.nanoTime();
    this.timeoutNanos = timeoutNanos;
    this.whenInterrupted = whenInterrupted;
  }

  /** Lasts until the timeout, through interrupts. */
  public static Patience uninterruptible(long timeoutNanos) {
    return new Patience(System::nanoTime, timeoutNanos, null);
  }

  /**
   * Lasts until the timeout or an interrupt. The exception for an interrupt has a message that
   * starts with {@code outcome}.
   */
  public static Patience interruptible(Clock clock, long timeoutNanos, String outcome) {
    return new Patience(clock, timeoutNanos, outcome);
  }

  /** Whether neither a timeout nor an interrupt ends it. */
  boolean isEndless() {
    return timeoutNanos == Scheduler.FOREVER && whenInterrupted == null;
  }

  /** The time until the timeout. Throws as {@link #checkInterrupt} does. */
  public long nanosLeft() {
    checkInterrupt();
    return timeoutNanos == Scheduler.FOREVER ? timeoutNanos : timeoutNanos - elapsedNanos();
  }

  /** Throws, and keeps the flag, if the thread is interrupted and has waited for a second. */
  public void checkInterrupt() {
    if (whenInterrupted != null
        && Thread.currentThread().isInterrupted()
        && elapsedNanos() >= INTERRUPT_GRACE_NANOS) {
      throw new StoreException(
          whenInterrupted + ": the thread was interrupted", new InterruptedException());
    }
  }

  private long elapsedNanos() {
    return clock.nanoTime() - startNanos;
  }
}

package dev.varve.internal.state;

import dev.varve.error.CorruptionException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.stats.Events;
import dev.varve.internal.work.Clock;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Whether one kind of background job is failing, and when to try it again. */
public final class JobStatus {
  private static final long FIRST_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long MAX_DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Damage does not heal by itself, and finding it again takes a whole job. */
  private static final long DAMAGE_DELAY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String job;
  private final Clock clock;
  private final Events events;
  private volatile @Nullable Throwable failure;
  private long attempts;
  private long failedAttempt;

  /** Somebody waits for an attempt after this one. */
  private long demandedAfter;

  private long failedAtNanos;
  private long delayNanos;

  JobStatus(String job, Clock clock, Events events) {
    this.events = events;
    this.job = job;
    this.clock = clock;
  }

  /** Why the last attempt failed; null if it did not. */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** Whether an attempt may start now. */
  public synchronized boolean isDue() {
    return failure == null
        || failedAttempt <= demandedAfter
        || clock.nanoTime() - failedAtNanos >= delayNanos;
  }

  /** Numbers an attempt. Several workers make them, and many find nothing to do. */
  public synchronized long started() {
    return ++attempts;
  }

  public synchronized void succeeded() {
    failure = null;
    delayNanos = 0;
  }

  public synchronized void failed(long attempt, Throwable cause) {
    boolean isNews = failure == null;
    failure = cause;
    failedAttempt = Math.max(failedAttempt, attempt);
    failedAtNanos = clock.nanoTime();
    delayNanos =
        cause instanceof CorruptionException
            ? DAMAGE_DELAY_NANOS
            : Math.clamp(2 * delayNanos, FIRST_DELAY_NANOS, MAX_DELAY_NANOS);
    if (isNews) {
      events.failed("A " + job + " failed and will be tried again", cause);
    }
  }

  /** Asks for an attempt without delay. The result throws once a later attempt has failed. */
  public synchronized Runnable demand() {
    demandedAfter = attempts;
    long earlierAttempts = attempts;
    return () -> throwIfFailedAfter(earlierAttempts);
  }

  private synchronized void throwIfFailedAfter(long earlierAttempts) {
    Throwable cause = failure;
    if (cause != null && failedAttempt > earlierAttempts) {
      throw Failures.relay("A " + job + " failed", cause);
    }
  }
}

package dev.varve.internal.scheduler;

import java.util.function.BooleanSupplier;

/**
 * One timer for all the virtual threads that wait for something. A timed park of a virtual thread
 * wakes the JDK's timer thread twice, which costs a third as much CPU as a direct get.
 *
 * <p>It runs on a virtual thread of its own, and only while somebody waits.
 */
final class Ticker implements Runnable {
  private final long periodNanos;
  private final BooleanSupplier hasWaiters;
  private final Runnable onTick;

  /** Written under the monitor. */
  private volatile boolean isRunning;

  Ticker(long periodNanos, BooleanSupplier hasWaiters, Runnable onTick) {
    this.periodNanos = periodNanos;
    this.hasWaiters = hasWaiters;
    this.onTick = onTick;
  }

  /** Parks once, with no timer of its own. The caller must already count as a waiter. */
  void park() {
    if (!isRunning) {
      start();
    }
    Waiting.park();
  }

  @Override
  public void run() {
    while (true) {
      try {
        Waiting.park(periodNanos);
        if (stopIfIdle()) {
          return;
        }
        onTick.run();
      } catch (Throwable triedAgain) {
        // The thread must go on, since the waiters have no timer of their own.
      }
    }
  }

  private synchronized void start() {
    if (!isRunning) {
      Thread.ofVirtual().name("varve-ticker").inheritInheritableThreadLocals(false).start(this);
      isRunning = true;
    }
  }

  private synchronized boolean stopIfIdle() {
    // Clear the flag first. A new waiter then either sees that, or is seen here.
    isRunning = false;
    isRunning = hasWaiters.getAsBoolean();
    return !isRunning;
  }
}

package dev.varve.internal.work;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Waits that outlast interrupts and keep the flag. */
public final class Waiting {
  private Waiting() {}

  /** Waits on a monitor that the caller holds until the condition is true. */
  public static void until(Object monitor, BooleanSupplier condition) {
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      try {
        monitor.wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Pauses between polls: by spinning at first, then by giving up the processor. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread waited for may need this very core.
  public static void backOff(int attempt) {
    if (attempt < 32) {
      Thread.onSpinWait();
    } else if (attempt < 64) {
      Thread.yield();
    } else {
      boolean interrupted = Thread.interrupted();
      LockSupport.parkNanos(100_000);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Takes a lock, or returns false once the timeout has passed. */
  public static boolean tryLock(ReentrantLock lock, long timeoutNanos) {
    if (timeoutNanos == Scheduler.FOREVER) {
      lock.lock();
      return true;
    }
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return lock.tryLock(timeoutNanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

package dev.varve.internal.scheduler;

import java.util.concurrent.locks.LockSupport;

/** Ways to wait that an interrupt does not cut short. They preserve the interrupt flag. */
public final class Waiting {
  /** An {@code Error} can keep a thread from notifying, so no wait relies on that alone. */
  private static final long POLL_NANOS = 250_000_000;

  private Waiting() {}

  /** Waits once on a monitor that the caller holds, for a quarter of a second at most. */
  public static void on(Object monitor) {
    upTo(monitor, POLL_NANOS);
  }

  /** Pauses between polls: by spinning at first, then by giving up the processor. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread waited for may need this very core.
  public static void backOff(int attempt) {
    if (attempt < 32) {
      Thread.onSpinWait();
    } else if (attempt < 64) {
      Thread.yield();
    } else {
      park(100_000);
    }
  }

  /** Like {@link #on}, with the given timeout. */
  @SuppressWarnings("WaitNotInLoop") // Its callers have the loops.
  public static void upTo(Object monitor, long nanos) {
    boolean interrupted = Thread.interrupted();
    try {
      monitor.wait(Math.ceilDiv(Math.max(nanos, 1), 1_000_000));
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for a thread to end. Returns at once if it is the current thread. */
  @SuppressWarnings("ReferenceEquality")
  public static void join(Thread thread) {
    for (int attempt = 0; thread.isAlive() && thread != Thread.currentThread(); attempt++) {
      backOff(attempt);
    }
  }

  /** Parks once, for that long at most. */
  public static void park(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    restoreAfterPark(interrupted);
  }

  /** Parks once, with no timeout. */
  static void park() {
    boolean interrupted = Thread.interrupted();
    LockSupport.park();
    restoreAfterPark(interrupted);
  }

  private static void restoreAfterPark(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
      // interrupt() left a permit, which would make every later park return at once. Use it up.
      LockSupport.parkNanos(1);
    }
  }
}

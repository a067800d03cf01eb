package dev.varve.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.io.Failures;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Waiting;
import java.util.function.Supplier;

/** Whether a store is open, and how many slow calls its close has to wait for. */
public final class Lifecycle {
  private final StoreScheduler scheduler;
  private volatile boolean closing;

  @GuardedBy("this")
  private int calls;

  /** Set when a call or job has met an {@code Error}, and so may not have deleted its files. */
  public volatile boolean hasMetError;

  /** Set by a close that has met an {@code Error}, for the background to finish. */
  public volatile boolean isCloseAbandoned;

  public Lifecycle(StoreScheduler scheduler) {
    this.scheduler = scheduler;
  }

  public void checkOpen() {
    if (closing) {
      throw Failures.closed("store");
    }
  }

  /** Runs a call that the close waits for. If it waits itself, it polls {@link #checkOpen}. */
  public <R> R call(Supplier<R> call) {
    synchronized (this) {
      checkOpen();
      calls++;
    }
    try {
      scheduler.wake();
      return call.get();
    } catch (Error e) {
      hasMetError = true;
      throw e;
    } finally {
      synchronized (this) {
        calls--;
        notifyAll();
      }
    }
  }

  public void run(Runnable call) {
    call(() -> {
      call.run();
      return true;
    });
  }

  /** Whether no slow call is in progress. */
  public synchronized boolean isQuiet() {
    return calls == 0;
  }

  /** Whether no call, close or clearing up needs the background. */
  public boolean isAtRest() {
    return !closing && !isCloseAbandoned && !hasMetError && isQuiet();
  }

  /** Refuses new calls and waits for the slow ones. */
  public void beginClose() {
    closing = true;
    scheduler.signal();
    synchronized (this) {
      while (calls > 0) {
        Waiting.on(this);
      }
    }
  }
}

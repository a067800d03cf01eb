package dev.varve.internal.state;

import dev.varve.internal.io.Failures;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Waiting;
import java.util.function.Supplier;

/** Whether a store is open, and how many slow calls its close has to wait for. */
public final class Lifecycle {
  private final Scheduler scheduler;
  private volatile boolean closing;
  private int calls;

  /** Set when a call or job has met an {@code Error}, and so may not have deleted its files. */
  public volatile boolean hasMetError;

  public Lifecycle(Scheduler scheduler) {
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

  /** Refuses new calls and waits for the slow ones. */
  public void beginClose() {
    closing = true;
    scheduler.signal();
    synchronized (this) {
      Waiting.until(this, () -> calls == 0);
    }
  }
}

package dev.varve.internal.store;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.scheduler.Waiting;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Closes things in the reverse of the order in which they were added. If a step reports a failure
 * of the store, the remaining steps still run, and the first failure is thrown at the end.
 *
 * <p>A step that meets an {@code Error} is retried, so each step must be safe to repeat. Skipping
 * it could free memory that a thread still uses. If the heap or the stack stays full, the teardown
 * is left unfinished, for the next close or for {@link #finishIfAbandoned}.
 */
final class Teardown implements AutoCloseable {
  private static final class Step {
    final @Nullable Step earlier;
    @Nullable AutoCloseable part;

    Step(@Nullable Step earlier) {
      this.earlier = earlier;
    }
  }

  /** Builds something, adding its parts to a teardown as it goes. */
  interface Builder<T> {
    T build(Teardown teardown) throws IOException;
  }

  /** Acquires one part. */
  interface Opener<T> {
    T open() throws IOException;
  }

  private @Nullable Step latest;

  /** Set once a close has returned or thrown. No caller is then working on the remaining steps. */
  volatile boolean isAbandoned;

  /**
   * A flag and not a held monitor, since one step waits for the thread in {@link
   * #finishIfAbandoned}.
   */
  @GuardedBy("this")
  private boolean isRunning;

  /** Runs a builder, and closes what it has made so far if it fails. */
  static <T> T build(String action, Builder<T> builder) {
    Teardown teardown = new Teardown();
    try {
      return builder.build(teardown);
    } catch (Throwable e) {
      try {
        teardown.close();
      } finally {
        teardown.isAbandoned = true;
      }
      if (e instanceof RuntimeException unchecked) {
        throw unchecked;
      } else if (e instanceof Error error) {
        throw error;
      }
      throw Failures.of(action, e);
    }
  }

  /** Adds a part that holds nothing yet. */
  <T extends AutoCloseable> T add(T part) {
    Step step = new Step(latest);
    step.part = part;
    latest = step;
    return part;
  }

  /**
   * Acquires a part and records it. No call comes between the two, so an {@code Error} cannot leak
   * it.
   */
  <T extends AutoCloseable> T open(Opener<T> opener) throws IOException {
    Step step = new Step(latest);
    latest = step;
    T part = opener.open();
    step.part = part;
    return part;
  }

  void addStep(Runnable step) {
    this.<AutoCloseable>add(step::run);
  }

  /** A second caller waits for the first, and then does what that has left. */
  @Override
  public void close() {
    try {
      run(true);
    } finally {
      isAbandoned = true;
    }
  }

  /** Continues a close that an {@code Error} cut short. That close's caller has seen the error. */
  void finishIfAbandoned() {
    if (isAbandoned) {
      run(false);
    }
  }

  private void run(boolean waits) {
    synchronized (this) {
      while (isRunning) {
        if (!waits) {
          return;
        }
        Waiting.on(this);
      }
      isRunning = true;
    }
    Throwable failure;
    try {
      failure = runSteps();
    } finally {
      synchronized (this) {
        isRunning = false;
        notifyAll();
      }
    }
    if (failure instanceof Error error) {
      throw error;
    } else if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    } else if (failure != null) {
      throw Failures.of("Could not close the store", failure);
    }
  }

  private @Nullable Throwable runSteps() {
    Throwable first = null;
    boolean isSecondTry = false;
    for (Step step = latest; step != null; step = latest) {
      try {
        if (step.part != null) {
          step.part.close();
        }
      } catch (IOException | StoreException e) {
        first = first == null ? e : first;
      } catch (Throwable e) {
        boolean isExhaustion = e instanceof VirtualMachineError;
        first = first == null && !isExhaustion ? e : first;
        if (!isSecondTry) {
          isSecondTry = true;
          continue;
        }
        if (isExhaustion) {
          throw (Error) e;
        }
      }
      latest = step.earlier;
      isSecondTry = false;
    }
    return first;
  }
}

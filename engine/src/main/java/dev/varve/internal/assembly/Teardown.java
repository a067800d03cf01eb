package dev.varve.internal.assembly;

import dev.varve.internal.io.Failures;
import java.util.ArrayDeque;

/** Closes things in the reverse of the order they were added, every one whatever the others do. */
final class Teardown implements AutoCloseable {
  private final ArrayDeque<AutoCloseable> steps = new ArrayDeque<>();

  <T extends AutoCloseable> T add(T closeable) {
    steps.push(closeable);
    return closeable;
  }

  void addStep(Runnable step) {
    steps.push(step::run);
  }

  /** Throws the first failure. A second caller waits for the first, and then does nothing. */
  @Override
  public synchronized void close() {
    AutoCloseable next = steps.poll();
    if (next != null) {
      try (Teardown _ = this) {
        next.close();
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw Failures.of("Could not close the store", e);
      }
    }
  }
}

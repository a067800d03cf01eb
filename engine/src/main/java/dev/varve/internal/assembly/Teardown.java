package dev.varve.internal.assembly;

import dev.varve.internal.io.Failures;
import java.io.IOException;
import java.util.ArrayDeque;

/** Closes things in the reverse of the order they were added, every one whatever the others do. */
final class Teardown implements AutoCloseable {
  private final ArrayDeque<AutoCloseable> steps = new ArrayDeque<>();

  /** Builds something, adding its parts to a teardown as it goes. */
  interface Builder<T> {
    T build(Teardown teardown) throws IOException;
  }

  /** Runs a builder, and closes what it has made so far if it fails. */
  static <T> T build(String action, Builder<T> builder) {
    Teardown teardown = new Teardown();
    try {
      return builder.build(teardown);
    } catch (IOException e) {
      teardown.close();
      throw Failures.of(action, e);
    } catch (RuntimeException | Error e) {
      teardown.close();
      throw e;
    }
  }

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

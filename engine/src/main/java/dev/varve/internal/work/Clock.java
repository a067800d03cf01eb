package dev.varve.internal.work;

/** Monotonic time, for intervals and timeouts. */
@FunctionalInterface
public interface Clock {
  long nanoTime();
}

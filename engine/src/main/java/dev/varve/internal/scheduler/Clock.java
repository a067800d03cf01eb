package dev.varve.internal.scheduler;

/** The system's clocks. */
@FunctionalInterface
public interface Clock {
  /** Monotonic time, for intervals and timeouts. */
  long nanoTime();

  /** The wall clock, which may step in either direction. */
  default long currentTimeMillis() {
    return System.currentTimeMillis();
  }
}

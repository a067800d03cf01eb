package dev.varve.internal.scheduler;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Runs the workers of one store. They are stepped after each signal, and on a <em>tick</em> four
 * times a second. Ticks retry failed work and make up for a signal lost to an {@code Error}. An
 * idle store <em>rests</em>: it gets no ticks until a call wakes it.
 */
public interface StoreScheduler {
  void add(Scheduler.Lane lane, Worker worker);

  /** Stops stepping a worker, and waits for its step in progress unless called from there. */
  void remove(Worker worker);

  /** Says that workers may have work, or that the condition of a waiter may have come true. */
  void signal();

  /**
   * Stops the ticks until the next signal, or for as long as {@code nanos} says. The supplier is
   * called after the rest has begun, so a change that it misses is followed by a {@link #wake} that
   * takes effect.
   */
  void rest(LongSupplier nanos);

  /** Signals if the store rests. Otherwise it costs one load. */
  void wake();

  /** Whether a step in a lane has lasted so long that other stores no longer wait for it. */
  boolean isStuck(Scheduler.Lane lane);

  /**
   * Waits, through interrupts, while background work goes on. The caller holds no lock that such
   * work needs. The condition sees the interrupt flag, and may throw to give up.
   *
   * @return false if the time ran out first
   */
  boolean await(BooleanSupplier condition, long timeoutNanos);
}

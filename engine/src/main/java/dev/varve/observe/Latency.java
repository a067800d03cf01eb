package dev.varve.observe;

import java.time.Duration;

/**
 * How long one kind of call has taken. Times are within 7%.
 *
 * <p>Calls that come less than 0.1 ms apart on a thread are sampled, at least one in 256, and each
 * sample stands for those before it. So a single slow call in a burst can be missed. Flight
 * Recorder sees every one.
 *
 * <p>Immutable and thread-safe. Only {@link #percentile} and {@link #since} throw. Only Varve
 * implements this interface, and it may gain methods.
 */
public interface Latency {
  /** How many calls there were, less the last few of a burst. */
  long count();

  /** The sum of their times. */
  Duration total();

  /**
   * The time that so many percent of the calls did not exceed; zero if there were none. 100 gives
   * the longest.
   *
   * @throws IllegalArgumentException unless it is from 0 to 100
   */
  Duration percentile(double percent);

  /**
   * Only the calls after an earlier reading of the same figure.
   *
   * @throws NullPointerException if that is null
   */
  Latency since(Latency earlier);
}

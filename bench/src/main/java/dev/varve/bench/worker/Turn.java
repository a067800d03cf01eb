package dev.varve.bench.worker;

import java.util.List;

/**
 * What a store is to do in one turn: a whole step, or a slice of one.
 *
 * @param seeds one for each client thread, and then one for the background writer, if any
 * @param seconds how long to go on, in a step that is not a number of requests
 * @param requestsPerSecond the schedule of all clients together, or 0 for flat out
 * @param intervalSeconds how often to note the throughput
 */
public record Turn(
    List<Long> seeds, double seconds, double requestsPerSecond, double intervalSeconds) {
  public long nanos() {
    return Math.round(seconds * 1e9);
  }

  public long intervalNanos() {
    return Math.round(intervalSeconds * 1e9);
  }
}

package dev.varve.planner;

/**
 * What serves the requests.
 *
 * @param engineCpuMicros the engine's own time for a request
 * @param bytesPerSecond what the device moves in large requests, reads and writes together
 * @param clients how many requests are under way at once
 */
public record Machine(
    IoLatency latency, double engineCpuMicros, double bytesPerSecond, int clients) {

  /** Clients wait for small reads side by side, but take turns at the device's bandwidth. */
  double queriesPerSecond(double readsPerQuery, double streamedBytesPerQuery) {
    double waiting = 1 / latency.queriesPerSecond(readsPerQuery, engineCpuMicros, clients);
    return 1 / (waiting + streamedBytesPerQuery / bytesPerSecond);
  }
}

package dev.varve.planner;

/**
 * A client that waits for one read at a time: latency is the device's time, plus the kernel's CPU,
 * plus the engine's.
 */
public record IoLatency(double deviceMicros, double kernelCpuMicros) {
  /** The unit in which a device is read. */
  public static final int PAGE_BYTES = 4096;

  private static final double MICROS_PER_SECOND = 1e6;

  /** Splits the latency of a baseline with no engine, such as fio, into its two parts. */
  public static IoLatency ofBaseline(double readsPerSecond, double cpuMicrosPerRead, int clients) {
    double latencyMicros = clients * MICROS_PER_SECOND / readsPerSecond;
    return new IoLatency(Math.max(0, latencyMicros - cpuMicrosPerRead), cpuMicrosPerRead);
  }

  /** The mean size of the read that fetches a block, which may start anywhere unless aligned. */
  public static double readBytes(int blockBytes, boolean aligned) {
    return aligned
        ? (double) Math.ceilDiv(blockBytes, PAGE_BYTES) * PAGE_BYTES
        : blockBytes + PAGE_BYTES - 1.0;
  }

  /** The rate of all clients together, as long as neither the device nor the CPUs are saturated. */
  public double readsPerSecond(double engineCpuMicros, int clients) {
    return queriesPerSecond(1, engineCpuMicros, clients);
  }

  /** The same for queries that each take several reads, or a fraction of one. */
  public double queriesPerSecond(double readsPerQuery, double engineCpuMicros, int clients) {
    double latencyMicros = readsPerQuery * (deviceMicros + kernelCpuMicros) + engineCpuMicros;
    return clients * MICROS_PER_SECOND / latencyMicros;
  }

  /** The engine's rate over the baseline's. */
  public double efficiency(double engineCpuMicros) {
    return readsPerSecond(engineCpuMicros, 1) / readsPerSecond(0, 1);
  }
}

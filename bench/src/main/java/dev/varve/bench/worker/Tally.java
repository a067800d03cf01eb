package dev.varve.bench.worker;

import dev.varve.bench.workload.Workload.Operation;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** Counts and times the requests of one thread. */
final class Tally {
  private static final long MAX_LATENCY_NANOS = Duration.ofDays(1).toNanos();

  /** Precise to 1%. A third digit would take ten times the CPU cache from the engine. */
  private static final int SIGNIFICANT_DIGITS = 2;

  private final Histogram latencies = new Histogram(MAX_LATENCY_NANOS, SIGNIFICANT_DIGITS);
  private long operations;

  /** Repeats the operation, at least once, until either limit is reached. */
  void repeat(Operation operation, long maxRequests, long maxNanos) {
    long start = System.nanoTime();
    long previous = start;
    long requests = 0;
    do {
      operations += operation.run();
      // One reading of the clock ends a request, starts the next and checks the deadline.
      long now = System.nanoTime();
      latencies.recordValue(now - previous);
      previous = now;
    } while (++requests < maxRequests && previous - start < maxNanos);
  }

  void add(Tally other) {
    operations += other.operations;
    latencies.add(other.latencies);
  }

  Sample toSample(long wallNanos, long cpuNanos, long backgroundWrites) {
    return new Sample(operations, wallNanos, cpuNanos, backgroundWrites, Sample.encode(latencies));
  }
}

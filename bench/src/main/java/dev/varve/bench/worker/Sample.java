package dev.varve.bench.worker;

import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one store did in one turn.
 *
 * @param backgroundWrites puts by the writer beside the clients, which are not among the operations
 * @param latencies those of the requests
 * @param pacerLags how late the driver of a paced step woke for the requests that it waited for
 * @param intervalOperations the operations of each whole interval in which clients were at work
 */
public record Sample(
    long operations,
    long wallNanos,
    long backgroundWrites,
    Counts counts,
    @Nullable Long peakRssBytes,
    Latencies latencies,
    Latencies pacerLags,
    List<Long> intervalOperations) {

  public double operationsPerSecond() {
    return operations * 1e9 / wallNanos;
  }

  public @Nullable Double cpuMicrosPerOperation() {
    Double seconds = counts.get(Counter.CPU_SECONDS);
    return seconds == null ? null : seconds * 1e6 / operations;
  }

  /** Adds up two slices. */
  public Sample plus(Sample other) {
    return new Sample(
        operations + other.operations,
        wallNanos + other.wallNanos,
        backgroundWrites + other.backgroundWrites,
        counts.plus(other.counts),
        peakRssBytes == null || other.peakRssBytes == null
            ? null
            : Math.max(peakRssBytes, other.peakRssBytes),
        latencies.plus(other.latencies),
        pacerLags.plus(other.pacerLags),
        Stream.concat(intervalOperations.stream(), other.intervalOperations.stream()).toList());
  }
}

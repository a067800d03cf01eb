package dev.varve.bench.worker;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * What one engine did in one step, or in one slice of it.
 *
 * @param cpuNanos user and system time of the whole process
 * @param backgroundWrites puts by the writer beside a read step, which are not among the operations
 * @param encodedLatencies a histogram of nanoseconds per request
 */
public record Sample(
    long operations,
    long wallNanos,
    long cpuNanos,
    long backgroundWrites,
    String encodedLatencies) {

  public double operationsPerSecond() {
    return operations * 1e9 / wallNanos;
  }

  public Histogram latencies() {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(encodedLatencies));
      return Histogram.decodeFromCompressedByteBuffer(bytes, 0);
    } catch (DataFormatException e) {
      throw new IllegalStateException("a sample holds a damaged histogram", e);
    }
  }

  /** Adds up two slices. */
  public Sample plus(Sample other) {
    Histogram latencies = latencies();
    latencies.add(other.latencies());
    return new Sample(
        operations + other.operations,
        wallNanos + other.wallNanos,
        cpuNanos + other.cpuNanos,
        backgroundWrites + other.backgroundWrites,
        encode(latencies));
  }

  static String encode(Histogram latencies) {
    byte[] bytes = new byte[latencies.getNeededByteBufferCapacity()];
    int length = latencies.encodeIntoCompressedByteBuffer(ByteBuffer.wrap(bytes));
    return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes, length));
  }
}

package dev.varve.bench.worker;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A histogram of nanoseconds, in a form that travels as text. */
public record Latencies(String encoded) {
  private static final long MAX_NANOS = Duration.ofDays(1).toNanos();

  /**
   * Precise to 1%. A third digit would make the histogram ten times as large, and take that much of
   * the CPU's caches from the engine.
   */
  private static final int SIGNIFICANT_DIGITS = 2;

  public static Histogram newHistogram() {
    return new Histogram(MAX_NANOS, SIGNIFICANT_DIGITS);
  }

  public static Latencies of(Histogram histogram) {
    byte[] bytes = new byte[histogram.getNeededByteBufferCapacity()];
    int length = histogram.encodeIntoCompressedByteBuffer(ByteBuffer.wrap(bytes));
    return new Latencies(Base64.getEncoder().encodeToString(Arrays.copyOf(bytes, length)));
  }

  /** The percentile in microseconds, or null if nothing was timed. */
  public @Nullable Double micros(double percentile) {
    Histogram histogram = histogram();
    return histogram.getTotalCount() == 0 ? null : histogram.getValueAtPercentile(percentile) / 1e3;
  }

  Latencies plus(Latencies other) {
    Histogram sum = histogram();
    sum.add(other.histogram());
    return of(sum);
  }

  public Histogram histogram() {
    try {
      return Histogram.decodeFromCompressedByteBuffer(
          ByteBuffer.wrap(Base64.getDecoder().decode(encoded)), 0);
    } catch (DataFormatException e) {
      throw new IllegalStateException("a sample holds a damaged histogram", e);
    }
  }
}

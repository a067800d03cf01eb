package dev.varve.internal.policy;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/**
 * How large a keyspace's flushes tend to be, which decides how many levels it needs. The figure
 * moves in coarse steps, so that levels do not come and go with every flush.
 */
public final class FlushSize {
  private static final double WEIGHT_OF_LATEST = 0.25;
  private static final double TOLERANCE = 0.2;

  /**
   * Smaller flushes count as this fraction of a write buffer, so that they add no further levels.
   */
  private static final int MAX_DIVISOR = 256;

  private final double leastBytes;

  @GuardedBy("this")
  private double meanBytes;

  @GuardedBy("this")
  private long totalBytes;

  private volatile long bytes;

  /** The first guess is that the keyspace fills a whole write buffer, which compresses to half. */
  public FlushSize(long bufferBytes) {
    leastBytes = (double) bufferBytes / MAX_DIVISOR;
    bytes = bufferBytes / 2;
    meanBytes = (double) bytes;
  }

  public long bytes() {
    return bytes;
  }

  /** The size of all flushes so far. */
  public synchronized long totalBytes() {
    return totalBytes;
  }

  /** Counts a flush of some memtables. */
  public synchronized void observe(long flushBytes, int memtables) {
    totalBytes += flushBytes;
    meanBytes +=
        WEIGHT_OF_LATEST * (Math.max(leastBytes, (double) flushBytes / memtables) - meanBytes);
    if (Math.abs(meanBytes - bytes) > TOLERANCE * bytes) {
      bytes = Math.round(meanBytes);
    }
  }
}

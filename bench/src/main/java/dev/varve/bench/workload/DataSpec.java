package dev.varve.bench.workload;

import org.jspecify.annotations.Nullable;

/**
 * The size and kind of a store's rows.
 *
 * @param keyBytes the mean, where the keys are a user's own
 * @param keyShape that of made-up keys, or null for a user's own
 */
public record DataSpec(
    long keys, int keyBytes, int valueBytes, @Nullable KeyShape keyShape, KeyChoice keyChoice) {
  public int rowBytes() {
    return keyBytes + valueBytes;
  }

  /** The size of all keys and values before compression. */
  public double bytes() {
    return (double) keys * rowBytes();
  }

  /** Fewer rows, but at least one. */
  public DataSpec scaled(double share) {
    return new DataSpec(
        Math.max(1, (long) (keys * share)), keyBytes, valueBytes, keyShape, keyChoice);
  }

  /** As many bytes in rows with larger values. */
  public DataSpec withLargerValues(int bytes) {
    return new DataSpec(keys, keyBytes, bytes, keyShape, keyChoice)
        .scaled(Math.min(1, (double) rowBytes() / (keyBytes + bytes)));
  }
}

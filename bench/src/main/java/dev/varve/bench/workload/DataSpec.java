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

  /** A multiple of the rows, but at least one. */
  public DataSpec scaled(double share) {
    return new DataSpec(
        Math.max(1, (long) (keys * share)), keyBytes, valueBytes, keyShape, keyChoice);
  }

  public DataSpec withAtMost(long rows) {
    return new DataSpec(Math.min(keys, rows), keyBytes, valueBytes, keyShape, keyChoice);
  }

  /** Keys of this shape, at their usual length. */
  public DataSpec withKeys(KeyShape shape) {
    return new DataSpec(keys, shape.usualBytes(), valueBytes, shape, keyChoice);
  }

  /** As many rows with smaller values, or as many bytes with larger ones. */
  public DataSpec withValues(int bytes) {
    return new DataSpec(keys, keyBytes, bytes, keyShape, keyChoice)
        .scaled(Math.min(1, (double) rowBytes() / (keyBytes + bytes)));
  }
}

package dev.varve.io;

/**
 * When a directory last changed. File times are coarse, so a second change soon after the first may
 * leave the time as it was. The stamp therefore changes once more when the time is too old for that
 * to happen.
 *
 * @param version is equal for equal modification times
 */
public record ChangeStamp(Object version, boolean isRecent) {
  /** Two ticks of the slowest kernel clock. */
  private static final long RECENT_MILLIS = 20;

  static ChangeStamp of(long modifiedNanos) {
    long ageMillis = System.currentTimeMillis() - modifiedNanos / 1_000_000;
    return new ChangeStamp(modifiedNanos, ageMillis < RECENT_MILLIS);
  }
}

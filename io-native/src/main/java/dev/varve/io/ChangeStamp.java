package dev.varve.io;

/**
 * When a directory last changed. File times are coarse, so a second change may leave the time as it
 * was. A stamp therefore changes once more when that can no longer happen.
 *
 * @param version what is equal for equal times
 */
public record ChangeStamp(Object version, boolean isRecent) {
  /** Two ticks of the slowest kernel clock. */
  private static final long RECENT_MILLIS = 20;

  static ChangeStamp of(long modifiedNanos) {
    long ageMillis = System.currentTimeMillis() - modifiedNanos / 1_000_000;
    return new ChangeStamp(modifiedNanos, ageMillis < RECENT_MILLIS);
  }
}

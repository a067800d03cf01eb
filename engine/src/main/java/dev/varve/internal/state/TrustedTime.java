package dev.varve.internal.state;

import static dev.varve.internal.version.Edit.Time.NONE;

import dev.varve.internal.version.Edit;

/**
 * The time by which background jobs may drop expired entries. It keeps pace with monotonic time,
 * and follows a forward jump of the clock only once that has lasted an hour. Further jumps during
 * that hour wait for the next hour. Immutable.
 *
 * @param shown the store's time, which neither of the next two exceeds
 * @param trusted what the time would be without the jumps that are not yet believed
 * @param doubted what the time would be with only the first of those jumps; {@code NONE} for none
 * @param doubtedForMillis how long ago that first jump happened
 */
record TrustedTime(long shown, long trusted, long doubted, long doubtedForMillis) {
  /**
   * The largest step that is taken for a clock's usual error. A step back of this size is waited
   * out, so a step forward of this size does no harm if it is undone.
   */
  static final long TOLERANCE_MILLIS = 60_000;

  /**
   * Long enough for NTP or a person to correct a clock, and short enough that the disk does not
   * fill.
   */
  private static final long DOUBT_MILLIS = 3_600_000;

  /**
   * The state at an open. Monotonic time does not span the downtime, so that counts as a jump. It
   * also counts toward the age of an earlier jump, or a store that is never open for long would
   * never drop expired entries.
   */
  static TrustedTime resume(Edit.Time recorded, long shown) {
    if (recorded.millis() == NONE) {
      return new TrustedTime(shown, shown, NONE, 0);
    }
    long age = plus(Math.max(0, recorded.doubtedForMillis()), ahead(shown, recorded.millis()));
    return new TrustedTime(recorded.millis(), recorded.trusted(), recorded.doubted(), age)
        .after(0, shown);
  }

  /** Whether one time is later than another by more than the tolerance. */
  static boolean isFarAhead(long time, long other) {
    return ahead(time, other) > TOLERANCE_MILLIS;
  }

  /** The state once some monotonic time has passed, and the store's time is {@code now}. */
  TrustedTime after(long elapsedMillis, long now) {
    long newTrusted = Math.min(now, plus(trusted, elapsedMillis));
    if (doubted != NONE) {
      long newDoubted = Math.min(now, plus(doubted, elapsedMillis));
      long age = plus(doubtedForMillis, elapsedMillis);
      if (age >= DOUBT_MILLIS) {
        newTrusted = newDoubted;
      } else if (isFarAhead(newDoubted, newTrusted)) {
        return new TrustedTime(now, newTrusted, newDoubted, age);
      }
    }
    return new TrustedTime(now, newTrusted, isFarAhead(now, newTrusted) ? now : NONE, 0);
  }

  /** What has expired by this time may be reclaimed. */
  long reclaimable() {
    return doubted == NONE ? shown : trusted;
  }

  // Both saturate, since an application's clock may show any instant.
  private static long ahead(long time, long other) {
    return time <= other ? 0 : time - other < 0 ? Long.MAX_VALUE : time - other;
  }

  private static long plus(long time, long millis) {
    return time + millis < time ? Long.MAX_VALUE : time + millis;
  }
}

package dev.varve.internal.write;

/**
 * Measures how fast one kind of background work pays off its debt, and says how slowly writers must
 * go for the debt to stay within a band above its allowance. The <em>drain rate</em> is what was
 * written minus the growth of the debt, so it needs no model of the jobs.
 */
final class Throttle {
  /** Across the band, writers go from this much above the drain rate to this much below it. */
  private static final double SWING = 0.1;

  /**
   * The average spans about this many allowances of writes, so that one odd job hardly moves it. A
   * longer span lags when blob files begin to be rewritten, and writers overshoot.
   */
  private static final double MEMORY = 6;

  private final double bandPerAllowance;
  private double paidBytes;
  private double busyNanos;
  private double lastDebtBytes;
  private boolean wasBusy;

  Throttle(double bandPerAllowance) {
    this.bandPerAllowance = bandPerAllowance;
  }

  /**
   * Takes a reading, and returns the time that each byte written should take; 0 for no limit.
   *
   * @param elapsedNanos since the last reading; negative if the work may have rested meanwhile
   */
  double nanosPerByte(
      long writtenBytes,
      long elapsedNanos,
      boolean isBusy,
      double debtBytes,
      double allowanceBytes) {
    double depth = isBusy ? (debtBytes / allowanceBytes - 1) / bandPerAllowance : 0;
    // An ingest or a new ladder makes the debt jump, which says nothing of the drain.
    boolean jumped = debtBytes - lastDebtBytes - writtenBytes > allowanceBytes / 2;
    if (isBusy && wasBusy && elapsedNanos >= 0 && !jumped) {
      // A debt beyond the band shows that the estimate is wrong, so forget it faster.
      double kept = Math.exp(-writtenBytes / (allowanceBytes * (depth > 1 ? MEMORY / 2 : MEMORY)));
      // Whatever was written and did not add to the debt has been paid off.
      paidBytes = kept * paidBytes + writtenBytes - (debtBytes - lastDebtBytes);
      busyNanos = kept * busyNanos + elapsedNanos;
    }
    wasBusy = isBusy;
    lastDebtBytes = debtBytes;
    if (depth <= 0) {
      return 0;
    }
    // Beyond the band writers slow steeply, but only to half the drain rate, which is enough to
    // shrink the debt. A large debt, as after a change of layout, must not halt them.
    double shareOfDrain =
        depth <= 1 ? 1 + SWING * (1 - 2 * depth) : Math.max(0.5, (1 - SWING) / depth);
    return busyNanos / Math.max(1, paidBytes) / shareOfDrain;
  }
}

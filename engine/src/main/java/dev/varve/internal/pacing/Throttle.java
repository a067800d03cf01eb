package dev.varve.internal.pacing;

/**
 * Measures how fast one kind of background work pays off its debt, and says how slowly writers must
 * go for the debt to stay just above its allowance.
 */
final class Throttle {
  /** Writers may go this much faster than the drain at the allowance. They slow as debt grows. */
  private static final double HEADROOM = 1.5;

  /** The measurement forgets over this many allowances, so that one odd job hardly moves it. */
  private static final double MEMORY = 8;

  private double paidBytes;
  private double busyNanos;
  private double lastDebtBytes;
  private boolean wasBusy;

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
    if (isBusy && wasBusy && elapsedNanos >= 0) {
      // What was written and is not owed has been paid, whatever the jobs were.
      double kept = Math.exp(-writtenBytes / (MEMORY * allowanceBytes));
      paidBytes = kept * paidBytes + writtenBytes - (debtBytes - lastDebtBytes);
      busyNanos = kept * busyNanos + elapsedNanos;
    }
    wasBusy = isBusy;
    lastDebtBytes = debtBytes;
    if (!isBusy || debtBytes <= allowanceBytes) {
      return 0;
    }
    // At one and a half allowances writers match the drain, and from two on they are at half of it
    // or less, so the debt cannot keep growing.
    double excess = debtBytes / allowanceBytes - 1;
    double shareOfDrain = excess <= 1 ? HEADROOM - excess : (HEADROOM - 1) / excess;
    return busyNanos / Math.max(1, paidBytes) / shareOfDrain;
  }
}

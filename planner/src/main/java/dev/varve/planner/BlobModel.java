package dev.varve.planner;

import static dev.varve.planner.EngineConstants.ROUND_SHARE;

/**
 * Varve's separated values. Its threshold is for all blob files together. When that is passed, a
 * round copies the live values out of the emptiest files, and rewrites the tables that refer to
 * them. Under uniform overwrites those are the oldest files, and all tables.
 *
 * <p>A value counts as live here while any level refers to it.
 *
 * @param lumpShare the share of the values that one merge into the last level finds dead
 */
record BlobModel(ValueLog log, double valueBytes, double tableBytes, double lumpShare) {
  /** For one overwrite of every key, if rounds take place during this share of it. */
  double bytesWritten(double collectingShare) {
    // A large lump takes the garbage well past the threshold, and rounds follow until it is back.
    double freed = Math.max(freedPerRound(), lumpShare * valueBytes);
    double garbage = allowedGarbage() - freedPerRound() + freed / 2;
    // Files of all ages are there, so the oldest is emptier than the average.
    double deadWhenCopied =
        Uniform.density(Uniform.spanOfMeanDensity(garbage / (valueBytes + garbage)));
    double copied = valueBytes * (1 - deadWhenCopied) / deadWhenCopied;
    double rounds = valueBytes / freedPerRound();
    return valueBytes + collectingShare * (copied + rounds * tableBytes);
  }

  /** The overwrites, as a multiple of the keys, that first take the garbage to the threshold. */
  double spanBeforeCollecting() {
    return allowedGarbage() / valueBytes;
  }

  /** Tables and blob files over the same without garbage. */
  double meanSpace() {
    return 1 + (allowedGarbage() - freedPerRound() / 2) / (tableBytes + valueBytes);
  }

  double peakSpace() {
    return 1 + allowedGarbage() / (tableBytes + valueBytes);
  }

  private double allowedGarbage() {
    return valueBytes * (log.spaceAmplification() - 1);
  }

  /** A round is to free more than the tables that it rewrites. */
  private double freedPerRound() {
    return Math.clamp(tableBytes, ROUND_SHARE * allowedGarbage(), allowedGarbage());
  }
}

package dev.varve.planner;

/**
 * Values in a log whose files are rewritten when their dead share reaches a threshold, as in
 * ForestDB.
 */
public record ValueLog(double garbageThreshold) {
  public ValueLog {
    if (!(garbageThreshold > 0 && garbageThreshold < 1)) {
      throw new IllegalArgumentException(
          "The garbage threshold must be between 0 and 1, not " + garbageThreshold);
    }
  }

  /** At its worst, just before a file is rewritten. */
  public double spaceAmplification() {
    return 1 / (1 - garbageThreshold);
  }

  /** Rewriting a file copies its live share to make room for its dead share of new values. */
  public double writeAmplification() {
    return 1 + (1 - garbageThreshold) / garbageThreshold;
  }
}

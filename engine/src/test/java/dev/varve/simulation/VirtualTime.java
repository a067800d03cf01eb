package dev.varve.simulation;

import java.time.Instant;
import java.time.InstantSource;

/** The clock that entries expire by. It moves, in either direction, only when it is set. */
final class VirtualTime implements InstantSource {
  private long millis;
  private long latestRead;

  VirtualTime(long millis) {
    this.millis = millis;
  }

  void set(long newMillis) {
    millis = newMillis;
  }

  /** Sets it back by more than a store waits out. */
  void correct(long newMillis) {
    millis = newMillis;
    latestRead = newMillis;
  }

  /** Notes a time that a store has had without reading this clock: it stood still there. */
  void notePassed(long storeMillis) {
    latestRead = Math.max(latestRead, storeMillis);
  }

  /** The time of a store that read the clock now, which waits out all but a correction. */
  long now() {
    return Math.max(millis, latestRead);
  }

  @Override
  public Instant instant() {
    latestRead = now();
    return Instant.ofEpochMilli(millis);
  }
}

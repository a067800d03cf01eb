package dev.varve.scenarios;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A clock that moves only when it is told to. */
final class ManualClock implements InstantSource {
  private volatile Instant now = Instant.parse("2001-01-01T00:00:00Z");

  @Override
  public Instant instant() {
    return now;
  }

  Instant inAnHour() {
    return now.plus(Duration.ofHours(1));
  }

  /** So near that a step there is no jump, which the background would doubt for an hour. */
  Instant soon() {
    return now.plusSeconds(30);
  }

  void set(Instant instant) {
    now = instant;
  }
}

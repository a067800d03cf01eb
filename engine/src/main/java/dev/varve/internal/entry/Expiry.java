package dev.varve.internal.entry;

import java.time.Instant;
import java.util.Optional;

/** Times as milliseconds since the epoch. An entry has expired once the time reaches its own. */
public final class Expiry {
  /** The expiry of an entry that has none. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final Instant EARLIEST = Instant.ofEpochMilli(Long.MIN_VALUE + 1);
  private static final Instant LATEST = Instant.ofEpochMilli(NEVER - 1);

  private Expiry() {}

  /** Rounds down, and saturates short of {@link #NEVER}. */
  public static long of(Instant instant) {
    return (instant.isBefore(EARLIEST) ? EARLIEST : instant.isAfter(LATEST) ? LATEST : instant)
        .toEpochMilli();
  }

  /** Empty for {@link #NEVER}. */
  public static Optional<Instant> toInstant(long expiry) {
    return expiry == NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(expiry));
  }
}

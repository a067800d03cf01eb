package dev.varve.flink;

import java.time.Instant;
import java.time.InstantSource;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.jspecify.annotations.Nullable;

/**
 * Flink's time for TTL, as the store's clock. After a restore it is held at the time of the
 * checkpoint, since the job may now want a longer TTL than the rows were written with.
 */
final class HeldClock implements InstantSource {
  private final TtlTimeProvider time;
  private volatile @Nullable Instant heldAt;

  HeldClock(TtlTimeProvider time) {
    this.time = time;
  }

  TtlTimeProvider time() {
    return time;
  }

  void holdAt(long millis) {
    heldAt = Instant.ofEpochMilli(millis);
  }

  void release() {
    heldAt = null;
  }

  @Override
  public Instant instant() {
    Instant held = heldAt;
    return held != null ? held : Instant.ofEpochMilli(time.currentTimestamp());
  }
}

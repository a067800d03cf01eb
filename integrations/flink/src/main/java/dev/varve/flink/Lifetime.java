package dev.varve.flink;

import java.time.Instant;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.runtime.state.ttl.TtlStateFactory;

/**
 * The TTL that the rows of a state are given their expiry by.
 *
 * <p>Flink itself hides what has expired. The store's expiry only gives the space back, and comes
 * late enough that it never hides more.
 */
record Lifetime(long ttlMillis) {
  static final Lifetime FOREVER = new Lifetime(0);

  /** Rows of several subtasks, which had different ones. */
  static final Lifetime MIXED = new Lifetime(-1);

  /** The store waits out a step back of its clock of up to a minute, where Flink follows it. */
  private static final long GRACE_MILLIS = 2 * 60_000;

  /** The store combines a list's operands only if they expire together. */
  private static final int STEPS_PER_TTL = 16;

  private static final long MAX_MILLIS = Long.MAX_VALUE / 4;

  static Lifetime of(StateDescriptor<?, ?> descriptor) {
    StateTtlConfig config = descriptor.getTtlConfig();
    return config.isEnabled()
            && config.getCleanupStrategies().inRocksdbCompactFilter()
            && TtlStateFactory.TtlSerializer.isTtlStateSerializer(descriptor.getSerializer())
        ? new Lifetime(config.getTimeToLive().toMillis())
        : FOREVER;
  }

  boolean isFinite() {
    return ttlMillis > 0 && ttlMillis < MAX_MILLIS;
  }

  Instant expiryOf(long accessedAt) {
    long step = Math.ceilDiv(ttlMillis, STEPS_PER_TTL);
    long end = Math.clamp(accessedAt, -MAX_MILLIS, MAX_MILLIS) + ttlMillis + GRACE_MILLIS;
    return Instant.ofEpochMilli(Math.ceilDiv(end, step) * step);
  }
}

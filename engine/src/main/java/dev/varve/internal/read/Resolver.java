package dev.varve.internal.read;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapVersion;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Version;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.StoreTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the versions of a key that a reader can see, newest first, into its row. Reusable. */
final class Resolver {
  /** Stands for a time that has not been read yet. Most gets never need it. */
  static final long UNKNOWN_TIME = Long.MIN_VALUE;

  private final StoreTime time;
  private @Nullable List<byte[]> operands;
  private long now;
  private long earliestExpiry;
  private long latestExpiry;

  Resolver(StoreTime time) {
    this.time = time;
  }

  /** Sets the time for the keys that follow. */
  void setTime(long millis) {
    now = millis;
  }

  void beginKey() {
    operands = null;
    earliestExpiry = Expiry.NEVER;
  }

  /** Takes a version if it is an operand. Otherwise returns false: older ones do not matter. */
  boolean absorb(Version version) {
    if (version.kind() != Kind.MERGE) {
      return false;
    }
    if (isLive(version)) {
      if (operands == null) {
        operands = new ArrayList<>();
        latestExpiry = version.expiresAt();
      }
      operands.add(version.copyValue());
      latestExpiry = Math.max(latestExpiry, version.expiresAt());
    }
    return true;
  }

  /**
   * The row, or null if the key is absent.
   *
   * @param last the version that {@link #absorb} refused, if the search ended on one
   */
  @Nullable Version resolve(LiveKeyspace keyspace, Key key, @Nullable Version last) {
    Version base = last != null && last.kind() == Kind.PUT && isLive(last) ? last : null;
    List<byte[]> newestFirst = operands;
    if (newestFirst == null) {
      return base;
    }
    operands = null;
    Collections.reverse(newestFirst);
    byte[] value = keyspace.merge(key, base == null ? null : base.copyValue(), newestFirst);
    long expiresAt = base == null ? latestExpiry : Math.max(latestExpiry, base.expiresAt());
    return value == null ? null : new HeapVersion(0, Kind.PUT, expiresAt, value);
  }

  /** When the first of the entries expires that made the last result, even an absent one. */
  long earliestExpiry() {
    return earliestExpiry;
  }

  private boolean isLive(Version version) {
    if (version.expiresAt() == Expiry.NEVER) {
      return true;
    }
    now = now == UNKNOWN_TIME ? time.now() : now;
    if (version.expiresAt() <= now) {
      return false;
    }
    earliestExpiry = Math.min(earliestExpiry, version.expiresAt());
    return true;
  }
}

package dev.varve.internal.read;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.state.LiveKeyspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the versions of a key that a reader can see, newest first, into its row. Reusable. */
final class Resolver {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Operand(byte[] value, long expiresAt) {}

  private @Nullable List<Operand> operands;
  private long now;
  private long earliestExpiry;
  private long latestExpired;

  /** Sets the time for the keys that follow. */
  void setTime(long millis) {
    now = millis;
  }

  void beginKey() {
    operands = null;
    earliestExpiry = Expiry.NEVER;
    latestExpired = Long.MIN_VALUE;
  }

  /** Takes an entry if it is an operand. Otherwise returns false: older ones do not matter. */
  boolean absorb(Entry entry) {
    if (entry.kind() != Kind.MERGE) {
      return false;
    }
    if (isLive(entry)) {
      if (operands == null) {
        operands = new ArrayList<>();
      }
      operands.add(new Operand(entry.copyValue(), entry.expiresAt()));
    }
    return true;
  }

  /**
   * The row, or null if the key is absent.
   *
   * @param last the entry that {@link #absorb} refused, if the search ended on one
   */
  @Nullable Entry resolve(LiveKeyspace keyspace, Key key, @Nullable Entry last) {
    Entry base = last != null && last.kind() == Kind.PUT && isLive(last) ? last : null;
    List<Operand> newestFirst = operands;
    if (newestFirst == null) {
      return base;
    }
    operands = null;
    return merge(keyspace, key, base, newestFirst.reversed());
  }

  /** When the first of the entries expires that made the last result, even an absent one. */
  long earliestExpiry() {
    return earliestExpiry;
  }

  /** The latest expiry of the entries that the last result left out; the least long for none. */
  long latestExpired() {
    return latestExpired;
  }

  /**
   * Merges in the stages that compaction would. It forgets leading entries that expire together and
   * merge to nothing, so they must not count towards the row's expiry here either.
   */
  private static @Nullable Entry merge(
      LiveKeyspace keyspace, Key key, @Nullable Entry base, List<Operand> oldestFirst) {
    byte[] value = base == null ? null : base.copyValue();
    long expiresAt = base == null ? Long.MIN_VALUE : base.expiresAt();
    for (int next = 0; next < oldestFirst.size(); ) {
      long first = oldestFirst.get(next).expiresAt();
      boolean isLeading = value == null || (next == 0 && expiresAt == first);
      expiresAt = isLeading ? first : expiresAt;
      List<byte[]> stage = new ArrayList<>();
      while (next < oldestFirst.size()
          && (!isLeading || oldestFirst.get(next).expiresAt() == first)) {
        Operand operand = oldestFirst.get(next++);
        stage.add(operand.value());
        expiresAt = Math.max(expiresAt, operand.expiresAt());
      }
      value = keyspace.merge(key, value, stage);
    }
    return value == null ? null : new HeapEntry(0, Kind.PUT, expiresAt, value);
  }

  private boolean isLive(Entry entry) {
    if (entry.expiresAt() <= now) {
      latestExpired = Math.max(latestExpired, entry.expiresAt());
      return false;
    }
    earliestExpiry = Math.min(earliestExpiry, entry.expiresAt());
    return true;
  }
}

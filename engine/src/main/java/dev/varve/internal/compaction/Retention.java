package dev.varve.internal.compaction;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.state.Horizon;
import dev.varve.internal.version.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a job must keep, given its readers and what lies beneath it. */
final class Retention {
  private final Horizon horizon;
  private final long ceiling;
  private final @Nullable List<Run> beneath;
  private final boolean isBottom;
  private long time;
  private long permittedExpiry = Long.MIN_VALUE;

  private Retention(
      Horizon horizon, long time, long ceiling, @Nullable List<Run> beneath, boolean isBottom) {
    this.horizon = horizon;
    this.time = time;
    this.ceiling = ceiling;
    this.beneath = beneath;
    this.isBottom = isBottom;
  }

  /**
   * For a flush. Entries above {@code lastSequence} are left from a failed write, and are dropped.
   *
   * @param beneath the older runs, or null if some older data is not in them
   */
  static Retention forFlush(Horizon horizon, long lastSequence, @Nullable List<Run> beneath) {
    return new Retention(horizon, horizon.time(), lastSequence, beneath, false);
  }

  /** For tables that lie above the given runs. */
  static Retention forCompaction(Horizon horizon, List<Run> beneath, KeyRange range) {
    List<Run> overlapping =
        beneath.stream().filter(run -> !run.overlapping(range).isEmpty()).toList();
    return new Retention(
        horizon, horizon.requestedTime(), Long.MAX_VALUE, overlapping, overlapping.isEmpty());
  }

  Horizon horizon() {
    return horizon;
  }

  boolean wasPublished(long sequence) {
    return sequence <= ceiling;
  }

  boolean hasExpired(Entry entry) {
    long expiresAt = entry.expiresAt();
    if (expiresAt <= time && expiresAt > permittedExpiry) {
      if (horizon.permitReclaiming(expiresAt)) {
        permittedExpiry = expiresAt;
      } else {
        time = permittedExpiry;
      }
    }
    return expiresAt <= time;
  }

  /** Whether nothing older exists in the job's whole range. */
  boolean isBottom() {
    return isBottom;
  }

  /** Whether a version of the key older than the job's could exist. */
  boolean mayExistBeneath(Key key) {
    if (beneath == null) {
      return true;
    }
    for (int i = 0; i < beneath.size(); i++) {
      if (beneath.get(i).spans(key)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Cuts the job's range deletes so that they do not overlap, keeping the newest of each stripe.
   */
  Fragments fragment(List<RangeDelete> deletes) {
    return Fragments.of(deletes, sequence -> horizon.endOf(horizon.stripeOf(sequence) - 1));
  }

  /** Whether a range delete still has something to hide once the job has applied it. */
  boolean isNeeded(RangeDelete delete) {
    return horizon.stripeOf(delete.sequence()) != Horizon.OLDEST_STRIPE
        || beneath == null
        || beneath.stream().anyMatch(run -> !run.overlapping(delete.range()).isEmpty());
  }
}

package dev.varve.internal.compaction;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.tree.Run;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job must keep. Snapshots cut history into <em>stripes</em>, and no reader can tell two
 * versions in one stripe apart. The list is frozen when the job starts: any later snapshot sees the
 * newest version of all its inputs.
 */
final class Retention {
  /** The stripe that every reader can see. */
  static final int OLDEST_STRIPE = 0;

  private final long[] snapshots;
  private final long ceiling;
  private final @Nullable List<Run> beneath;

  private Retention(long[] snapshots, long ceiling, @Nullable List<Run> beneath) {
    this.snapshots = snapshots;
    this.ceiling = ceiling;
    this.beneath = beneath;
  }

  /** For memtables, whose entries above {@code lastSequence} are the remains of a failed write. */
  static Retention forFlush(long[] snapshots, long lastSequence) {
    return new Retention(snapshots, lastSequence, null);
  }

  /** For tables that lie above the given runs. */
  static Retention forCompaction(long[] snapshots, List<Run> beneath, KeyRange range) {
    List<Run> overlapping =
        beneath.stream().filter(run -> !run.overlapping(range).isEmpty()).toList();
    return new Retention(snapshots, Limits.MAX_SEQUENCE, overlapping);
  }

  boolean wasPublished(long sequence) {
    return sequence <= ceiling;
  }

  int stripeOf(long sequence) {
    int found = Arrays.binarySearch(snapshots, sequence);
    return found >= 0 ? found : ~found;
  }

  /** Whether nothing older exists in the job's whole range. */
  boolean isBottom() {
    return beneath != null && beneath.isEmpty();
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
}

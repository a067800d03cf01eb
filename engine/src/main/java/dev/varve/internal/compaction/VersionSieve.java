package dev.varve.internal.compaction;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.HeapVersion;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Version;
import dev.varve.internal.merge.MergingCursor;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.rangedel.RangeDelete;
import dev.varve.internal.state.Horizon;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes on, of the versions of each key, only what some reader can tell from its absence. */
final class VersionSieve {
  private static final int NO_STRIPE = -1;

  private final Retention retention;
  private final Fragments rangeDeletes;
  private final OperandFolder folder;
  private final Output output;
  private final List<HeapVersion> operands = new ArrayList<>();
  private int stripe;
  private long entriesRead;

  VersionSieve(Retention retention, Fragments rangeDeletes, OperandFolder folder, Output output) {
    this.retention = retention;
    this.rangeDeletes = rangeDeletes;
    this.folder = folder;
    this.output = output;
  }

  long entriesRead() {
    return entriesRead;
  }

  /** Works through all versions of the input's current key. */
  void sift(MergingCursor input) throws IOException {
    stripe = NO_STRIPE;
    boolean settled = false;
    do {
      EntryCursor version = input.current();
      entriesRead++;
      if (retention.wasPublished(version.sequence())) {
        int itsStripe = retention.horizon().stripeOf(version.sequence());
        if (itsStripe != stripe) {
          writeOperands(version.key(), null, false);
          stripe = itsStripe;
          settled = false;
        }
        settled = settled || take(version.key(), version);
      }
    } while (input.older());
    if (!operands.isEmpty()) {
      Key key = input.current().key();
      writeOperands(key, null, !retention.mayExistBeneath(key));
    }
  }

  /** Returns whether the version makes the older ones of its stripe irrelevant. */
  private boolean take(Key key, Version version) throws IOException {
    if (isRangeDeleted(key, version)) {
      writeOperands(key, null, true);
      return true;
    }
    boolean expired = retention.hasExpired(version);
    if (version.kind() == Kind.MERGE) {
      if (!expired) {
        operands.add(HeapVersion.copyOf(version));
      }
      return false;
    }
    // An expired put becomes a tombstone, or it would uncover an older value.
    Version base = expired ? HeapVersion.tombstone(version.sequence()) : version;
    if (operands.isEmpty()) {
      write(key, base);
    } else {
      writeOperands(key, base, true);
    }
    return true;
  }

  private boolean isRangeDeleted(Key key, Version version) {
    RangeDelete delete =
        rangeDeletes.isEmpty()
            ? null
            : rangeDeletes.covering(key, retention.horizon().endOf(stripe));
    return delete != null && delete.sequence() > version.sequence();
  }

  private void writeOperands(Key key, @Nullable Version base, boolean baseIsKnown)
      throws IOException {
    if (!operands.isEmpty()) {
      for (Version version : folder.fold(key, operands, base, baseIsKnown)) {
        write(key, version);
      }
      operands.clear();
    }
  }

  private void write(Key key, Version version) throws IOException {
    boolean isLast = stripe == Horizon.OLDEST_STRIPE && version.kind() != Kind.MERGE;
    if (isLast && version.kind() == Kind.DELETE && !retention.mayExistBeneath(key)) {
      return;
    }
    // A sequence number that orders nothing any more becomes 0, and its column takes no space.
    output.add(key, version, isLast && retention.isBottom() ? 0 : version.sequence());
  }
}

package dev.varve.internal.compaction;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.state.Horizon;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes on, of the versions of each key, only what some reader can tell from its absence. */
final class CompactionIterator {
  private static final int NO_STRIPE = -1;

  private final Retention retention;
  private final Fragments rangeDeletes;
  private final OperandFolder folder;
  private final Output output;
  private final List<HeapEntry> operands = new ArrayList<>();
  private int stripe;
  private long entriesRead;

  CompactionIterator(
      Retention retention, Fragments rangeDeletes, OperandFolder folder, Output output) {
    this.retention = retention;
    this.rangeDeletes = rangeDeletes;
    this.folder = folder;
    this.output = output;
  }

  long entriesRead() {
    return entriesRead;
  }

  /** Works through all versions of the input's current key. */
  void process(MergingCursor input) throws IOException {
    stripe = NO_STRIPE;
    boolean isShadowed = false;
    do {
      EntryCursor entry = input.current();
      entriesRead++;
      if (retention.wasPublished(entry.sequence())) {
        int itsStripe = retention.horizon().stripeOf(entry.sequence());
        if (itsStripe != stripe) {
          writeOperands(entry.key(), null, false);
          stripe = itsStripe;
          isShadowed = false;
        }
        isShadowed = isShadowed || take(entry.key(), entry);
      }
    } while (input.older());
    if (!operands.isEmpty()) {
      Key key = input.current().key();
      writeOperands(key, null, !retention.mayExistBeneath(key));
    }
  }

  /** Returns whether the entry makes the older ones of its stripe irrelevant. */
  private boolean take(Key key, Entry entry) throws IOException {
    if (isRangeDeleted(key, entry)) {
      writeOperands(key, null, true);
      return true;
    }
    boolean expired = retention.hasExpired(entry);
    if (entry.kind() == Kind.MERGE) {
      if (!expired) {
        operands.add(HeapEntry.copyOf(entry));
      }
      return false;
    }
    // An expired put becomes a tombstone, or it would uncover an older value.
    Entry base = expired ? HeapEntry.tombstone(entry.sequence()) : entry;
    if (operands.isEmpty()) {
      write(key, base);
    } else {
      writeOperands(key, base, true);
    }
    return true;
  }

  private boolean isRangeDeleted(Key key, Entry entry) {
    RangeDelete delete =
        rangeDeletes.isEmpty()
            ? null
            : rangeDeletes.covering(key, retention.horizon().endOf(stripe));
    return delete != null && delete.sequence() > entry.sequence();
  }

  private void writeOperands(Key key, @Nullable Entry base, boolean baseIsKnown)
      throws IOException {
    if (!operands.isEmpty()) {
      for (Entry entry : folder.fold(key, operands, base, baseIsKnown)) {
        write(key, entry);
      }
      operands.clear();
    }
  }

  private void write(Key key, Entry entry) throws IOException {
    boolean isLast = stripe == Horizon.OLDEST_STRIPE && entry.kind() != Kind.MERGE;
    if (isLast && entry.kind() == Kind.DELETE && !retention.mayExistBeneath(key)) {
      return;
    }
    // A sequence number that orders nothing any more becomes 0, and its column takes no space.
    output.add(key, entry, isLast && retention.isBottom() ? 0 : entry.sequence());
  }
}

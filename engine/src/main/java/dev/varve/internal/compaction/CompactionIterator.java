package dev.varve.internal.compaction;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.entry.Operands;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.state.Horizon;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Drops the versions of each key that no reader can see, and passes the rest to the output.
 *
 * <p>Open snapshots divide the sequence numbers into <em>stripes</em>. Within one stripe, only the
 * newest put or delete and the operands above it are needed.
 */
final class CompactionIterator {
  private static final int NO_STRIPE = -1;

  private final Retention retention;
  private final Supplier<MergingCursor> inputAgain;
  private final OperandFolder folder;
  private final Output output;
  private final Operands operands = new Operands();
  private Fragments rangeDeletes = Fragments.NONE;
  private @Nullable MergingCursor secondInput;
  private int stripe;
  private long entriesRead;

  /** {@code inputAgain} makes a second cursor on the input, for a key with many operands. */
  CompactionIterator(
      Retention retention,
      Supplier<MergingCursor> inputAgain,
      OperandFolder folder,
      Output output) {
    this.retention = retention;
    this.inputAgain = inputAgain;
    this.folder = folder;
    this.output = output;
  }

  /** Gives the range deletes over the keys that follow. */
  void setRangeDeletes(Fragments fragments) {
    rangeDeletes = fragments;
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
        if (isShadowed && stripe == Horizon.OLDEST_STRIPE) {
          entriesRead += input.skipOlder();
          break;
        }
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
        operands.add(entry);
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
    if (operands.isEmpty()) {
      return;
    }
    try {
      folder.fold(
          key,
          operands,
          (ceiling, visitor) -> readOperands(key, ceiling, visitor),
          base,
          baseIsKnown,
          entry -> writeUnchecked(key, entry));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    operands.clear();
  }

  private void readOperands(Key key, long ceiling, Predicate<Entry> visitor) {
    if (secondInput == null) {
      secondInput = inputAgain.get();
    }
    MergingCursor versions = secondInput;
    if (!versions.seek(key) || !versions.current().key().equals(key)) {
      throw new StoreException("The operands of key " + key + " could not be read again");
    }
    for (boolean more = true; more; ) {
      Entry entry = versions.current();
      more =
          entry.sequence() > ceiling
              ? versions.skipNewer(ceiling)
              : entry.kind() == Kind.MERGE
                  && (retention.hasExpired(entry) || visitor.test(entry))
                  && versions.older();
    }
  }

  private void writeUnchecked(Key key, Entry entry) {
    try {
      write(key, entry);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(Key key, Entry entry) throws IOException {
    boolean isLast = stripe == Horizon.OLDEST_STRIPE && entry.kind() != Kind.MERGE;
    if (isLast && entry.kind() == Kind.DELETE && !retention.mayExistBeneath(key)) {
      return;
    }
    // If nothing older exists and all readers see the entry, its sequence number becomes 0. A
    // column of zeros takes no space.
    output.add(key, entry, isLast && retention.isBottom() ? 0 : entry.sequence());
  }
}

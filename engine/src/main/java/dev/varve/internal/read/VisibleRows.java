package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.state.ReadView;
import org.jspecify.annotations.Nullable;

/** The rows of a scan as one view shows them. Used only inside a read. */
final class VisibleRows {
  /** After this many keys in a row without a value, a known gap is looked for. */
  private static final int KEYS_BEFORE_JUMP = 4;

  /** After this many, the stretch is worth remembering. */
  private static final int KEYS_WORTH_A_GAP = 24;

  private final Scan scan;
  private final KeyRange range;
  private final Sources sources;
  private final MergingCursor merged;
  private final Resolver resolver = new Resolver();
  private final long viewNumber;
  private final long sequence;
  private final long time;
  private final boolean hasStart;
  private final boolean hasLimit;

  /** Whether no range delete can hide a row, and no transaction takes note of one. */
  private final boolean isPlain;

  private Workspace.@Nullable Extent extent;
  private @Nullable Entry row;
  private @Nullable Key firstSkipped;
  private boolean forward;

  VisibleRows(Scan scan, ReadView view) {
    this.scan = scan;
    this.range = scan.range();
    this.sources = new Sources(scan, view);
    this.merged = sources.merged;
    this.viewNumber = view.number();

    sequence = scan.point().sequence();
    time = scan.point().time();
    hasStart = range.hasStart();
    hasLimit = range.hasLimit();
    isPlain = scan.workspace() == null && !sources.hasRangeDeletes();
    resolver.setTime(time);
  }

  /** Whether the memory and files behind these rows may still be touched. */
  boolean belongTo(ReadView view) {
    return viewNumber == view.number();
  }

  boolean isForward() {
    return forward;
  }

  /** Moves to the first row at or after a bound, or to the last one before it. */
  boolean seek(Key bound, boolean newForward) {
    forward = newForward;
    Key origin = forward ? Key.max(bound, range.start()) : Key.min(bound, range.limit());
    if (!(forward ? origin.isBefore(range.limit()) : range.start().isBefore(origin))) {
      return false;
    }
    Workspace workspace = scan.workspace();
    extent = workspace == null ? null : workspace.noteSeek(origin, forward);
    return findRow(forward ? merged.seek(origin) : merged.seekBefore(origin));
  }

  /** Moves on in the direction of the last seek. */
  boolean advance() {
    return findRow(sources.advance());
  }

  Key key() {
    return merged.current().key();
  }

  Entry row() {
    return requireNonNull(row);
  }

  /**
   * When the first of the row's parts expires. Only a merged row is on the heap, or has several.
   */
  long firstExpiry() {
    return row instanceof HeapEntry ? resolver.earliestExpiry() : row().expiresAt();
  }

  private boolean findRow(boolean positioned) {
    boolean onKey = positioned && isInRange();
    return (onKey && isPlain && takeNewest()) || search(onKey);
  }

  /** The usual case: the newest version of the key is a put, and is its row. */
  @SuppressWarnings("ReferenceEquality")
  private boolean takeNewest() {
    Entry newest = merged.current();
    if (newest.kind() != Kind.PUT || newest.sequence() > sequence || newest.expiresAt() <= time) {
      return false;
    }
    if (row != newest) { // Storing a reference costs a GC barrier.
      row = newest;
    }
    return true;
  }

  private boolean search(boolean onKey) {
    boolean onRow = onKey && (resolve() || skipToRow());
    if (extent != null) {
      if (onRow) {
        extent.reachRow(key());
      } else {
        extent.reachEnd(range);
      }
    }
    return onRow;
  }

  private boolean resolve() {
    resolver.beginKey();
    Entry last = sources.offerVersions(resolver);
    row = resolver.resolve(scan.keyspace(), key(), last);
    if (extent != null) {
      requireNonNull(scan.workspace()).noteExpiry(resolver.earliestExpiry());
    }
    return row != null;
  }

  /** Goes on from a key that has no value, to the next one that has. */
  private boolean skipToRow() {
    // A gap must stay empty unless it is written to. A transaction's own writes are not seen by
    // others, and a merger's null may turn into a value when an operand expires.
    boolean usesGaps = scan.pendingSequence() == 0;
    boolean lasting = true;
    long skipped = 0;
    boolean onKey;
    do {
      lasting &= resolver.earliestExpiry() == Expiry.NEVER;
      boolean jumps = ++skipped == KEYS_BEFORE_JUMP && usesGaps;
      onKey = (jumps ? jump() : sources.advance()) && isInRange();
    } while (onKey && !resolve());
    scan.context().tables().counters().skippedKeys.add(skipped);
    if (skipped >= KEYS_WORTH_A_GAP && usesGaps && lasting) {
      rememberGap(onKey);
    }
    return onKey;
  }

  private boolean jump() {
    firstSkipped = firstSkipped == null ? key().copy() : firstSkipped.set(key());
    KeyRange gap = scan.keyspace().gaps().around(key(), sequence, time);
    return gap == null ? sources.advance() : merged.advancePast(gap, 0);
  }

  /** A gap is only a hint, so it is not worth waiting for the lock. */
  private void rememberGap(boolean onRow) {
    Key first = requireNonNull(firstSkipped);
    KeyRange empty =
        forward
            ? new KeyRange(first.copy(), onRow ? key().copy() : range.limit())
            : new KeyRange(onRow ? key().successor() : range.start(), first.successor());
    ReadContext context = scan.context();
    context
        .writeLock()
        .run(
            Patience.uninterruptible(0),
            () ->
                scan.keyspace()
                    .gaps()
                    .found(empty, sequence, time, context.views().current().sequence()));
  }

  private boolean isInRange() {
    return forward
        ? !hasLimit || key().isBefore(range.limit())
        : !hasStart || !key().isBefore(range.start());
  }
}

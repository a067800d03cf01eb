package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.error.ValueTooLargeException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.MergingCursor;
import dev.varve.internal.state.ReadView;
import org.jspecify.annotations.Nullable;

/** The rows of a scan as one view shows them. Used only inside a read. */
final class VisibleRows {

  private final Scan scan;
  private final KeyRange range;
  private final Sources sources;
  private final MergingCursor merged;
  private final Resolver resolver;
  private final ReadView view;
  private final long sequence;
  private final long time;
  private final boolean hasStart;
  private final boolean hasLimit;

  /** Whether no range delete can hide a row, and no transaction takes note of one. */
  private final boolean isPlain;

  private Workspace.@Nullable Extent extent;
  private @Nullable Entry row;
  private @Nullable DeadStretch dead;

  /** Why the current row has no value that can be read, if {@link #row} is null. */
  private @Nullable ValueTooLargeException tooLarge;

  private boolean forward;

  VisibleRows(Scan scan, ReadView view) {
    this.scan = scan;
    this.range = scan.range();
    this.sources = new Sources(scan, view);
    this.merged = sources.merged;
    this.view = view;

    sequence = scan.point().sequence();
    time = scan.point().time();
    hasStart = range.hasStart();
    hasLimit = range.hasLimit();
    isPlain = scan.workspace() == null && !sources.hasRangeDeletes();
    resolver = new Resolver(scan.context(), Limits.MAX_MERGED_BYTES);
    resolver.setTime(time);
  }

  /** Whether the memory and files behind these rows may still be touched. */
  boolean belongTo(ReadView current) {
    return view.number() == current.number();
  }

  boolean isForward() {
    return forward;
  }

  /** Moves to the first row at or after a bound, or to the last one before it. */
  boolean seek(Key bound, boolean newForward) {
    forward = newForward;
    Key origin = scan.originOf(bound, forward);
    if (!(forward ? origin.isBefore(range.limit()) : range.start().isBefore(origin))) {
      return false;
    }
    Workspace workspace = scan.workspace();
    extent = workspace == null ? null : workspace.noteSeek(origin, forward, range);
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
    if (row == null) {
      throw requireNonNull(tooLarge);
    }
    return row;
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
    boolean hasRow = true;
    try {
      row = resolver.resolve(view, scan.keyspace(), scan.workspace(), key(), last);
      hasRow = row != null;
    } catch (ValueTooLargeException e) {
      row = null; // Only a read of its value fails, and the scan can go on.
      tooLarge = e;
    }
    if (extent != null) {
      requireNonNull(scan.workspace()).noteExpiries(resolver);
    }
    return hasRow;
  }

  /** Goes on from a key that has no value, to the next one that has. */
  private boolean skipToRow() {
    if (dead == null) {
      dead = new DeadStretch(scan, sources, view.epoch());
    }
    dead.begin();
    boolean onKey;
    do {
      onKey = dead.pass(resolver.earliestExpiry() == Expiry.NEVER) && isInRange();
    } while (onKey && !resolve());
    dead.end(onKey ? key() : null, forward);
    return onKey;
  }

  private boolean isInRange() {
    return forward
        ? !hasLimit || key().isBefore(range.limit())
        : !hasStart || !key().isBefore(range.start());
  }
}

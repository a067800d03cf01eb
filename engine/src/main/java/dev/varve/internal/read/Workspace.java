package dev.varve.internal.read;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.GapShare;
import dev.varve.internal.entry.Gaps;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteLog;
import dev.varve.internal.entry.Words;
import dev.varve.internal.state.FoldCache;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has written to one keyspace, which its reads see above the store, and what it
 * has read there. Its writes have sequence numbers of their own, from 1.
 */
public final class Workspace {
  /** One write to a key, and the one before it. */
  record Write(HeapEntry entry, @Nullable Write older) {}

  /** The keys that cursors have passed since a seek to one place. It grows in one direction. */
  static final class Extent {
    private final Key origin;
    private final boolean forward;
    private final Key lastRow = new Key();

    /**
     * How far it reaches: the origin, the last row or a range's bound. Only a row is copied, since
     * an open bound is a key of 64 KiB.
     */
    private Key reach;

    /** The whole ranges of its cursors. */
    private KeyRange scanned;

    private Extent(Key origin, boolean forward, KeyRange range) {
      this.origin = origin.equals(Key.END) ? Key.END : origin.copy();
      this.forward = forward;
      reach = this.origin;
      scanned = range;
    }

    void reachRow(Key key) {
      if (forward ? !key.isBefore(reach) : key.isBefore(reach)) {
        reach = forward ? lastRow.set(key).increment() : lastRow.set(key);
      }
    }

    void reachEnd(KeyRange range) {
      reach = forward ? Key.max(reach, range.limit()) : Key.min(reach, range.start());
    }
  }

  private final LiveKeyspace keyspace;
  private final ReadPoint point;
  private final NavigableMap<Key, Write> writes = new TreeMap<>();
  private final Set<Key> keysRead = LinkedHashSet.newLinkedHashSet(3);
  private final List<Extent> extents = new ArrayList<>();
  private @Nullable Gaps gaps;
  private @Nullable RangeDeleteLog rangeDeletes;
  private long history;
  private long lastSequence;
  private long earliestExpiry = Expiry.NEVER;
  private boolean hasMetExpired;

  public Workspace(LiveKeyspace keyspace, ReadPoint point) {
    this.keyspace = keyspace;
    this.point = point;
  }

  public LiveKeyspace keyspace() {
    return keyspace;
  }

  public void add(int kind, byte[] key, byte[] value, long expiresAt) {
    HeapEntry entry = new HeapEntry(++lastSequence, kind, expiresAt, value.clone());
    Key written = Key.of(key);
    writes.compute(written, (_, older) -> new Write(entry, older));
    if (kind != Kind.DELETE && gaps != null) {
      gaps.written(written);
    }
    if (kind == Kind.MERGE && history == 0) {
      history = LiveKeyspace.newHistory();
    }
  }

  public void deleteRange(KeyRange range) {
    if (!range.isEmpty()) {
      if (rangeDeletes == null) {
        rangeDeletes = new RangeDeleteLog(Words.onHeap());
      }
      rangeDeletes.add(new RangeDelete(range, ++lastSequence));
    }
  }

  /**
   * The sequence number of its last write, which a cursor can then read at or an undo return to.
   */
  long mark() {
    if (rangeDeletes != null) {
      rangeDeletes.publish();
    }
    return lastSequence;
  }

  /** Forgets the writes after a {@link #mark}. It walks all keys that were written. */
  public void forgetAfter(long sequence) {
    writes.replaceAll((_, newest) -> {
      Write write = newest;
      while (write.entry().sequence() > sequence && write.older() != null) {
        write = write.older();
      }
      return write;
    });
    writes.values().removeIf(write -> write.entry().sequence() > sequence);
    if (rangeDeletes != null) {
      rangeDeletes.forgetAfter(sequence);
    }
    if (gaps != null) {
      gaps.clear();
    }
    // Skip a number, so that cursors opened in the undone part can prove no gap empty.
    lastSequence++;
  }

  Set<Key> keysRead() {
    return keysRead;
  }

  boolean hasScanned() {
    return !extents.isEmpty();
  }

  public boolean hasRead() {
    return !keysRead.isEmpty() || !extents.isEmpty();
  }

  /** The keys that were looked up in the store, and the ranges that cursors have passed. */
  List<KeyRange> rangesRead() {
    List<KeyRange> ranges = new ArrayList<>(keysRead.size() + extents.size());
    keysRead.forEach(key -> ranges.add(new KeyRange(key, key.successor())));
    for (Extent it : extents) {
      if (!it.origin.equals(it.reach)) {
        ranges.add(
            it.forward ? new KeyRange(it.origin, it.reach) : new KeyRange(it.reach, it.origin));
      }
    }
    return ranges;
  }

  /** The whole ranges of the cursors, where another run of the transaction may read. */
  List<KeyRange> rangesScanned() {
    return extents.stream().map(it -> it.scanned).toList();
  }

  /** When the first thing that was read expires. */
  public long earliestExpiry() {
    return earliestExpiry;
  }

  /**
   * Whether a read might differ at another time. A search of the store may pass expired rows
   * unseen, and its own writes may expire in a keyspace where nothing else does.
   */
  boolean dependsOnTime() {
    return earliestExpiry != Expiry.NEVER || hasMetExpired || (keyspace.mayExpire() && hasRead());
  }

  void checkOpen() {
    point.checkOpen();
  }

  public long lastSequence() {
    return lastSequence;
  }

  PendingCursor cursor() {
    return new PendingCursor(writes);
  }

  /** Its range deletes up to the last {@link #mark}, or null if it has none. */
  @Nullable Coverage coverage() {
    return rangeDeletes;
  }

  /** The stretches that hold no row as the transaction sees them, by its own sequence numbers. */
  Gaps gaps() {
    if (gaps == null) {
      gaps = new Gaps(new GapShare(Limits.HEAP_BYTES));
    }
    return gaps;
  }

  /** Names its operands in the {@link FoldCache}. */
  long history() {
    return history;
  }

  void noteRead(Key key) {
    keysRead.add(key.copy());
  }

  Extent noteSeek(Key origin, boolean forward, KeyRange range) {
    // Taking the head of a queue again and again must not add an extent each time.
    if (extents.isEmpty()
        || extents.getLast().forward != forward
        || !extents.getLast().origin.equals(origin)) {
      extents.add(new Extent(origin, forward, range));
    } else {
      extents.getLast().scanned = extents.getLast().scanned.span(range);
    }
    return extents.getLast();
  }

  /** Notes how the last result depends on the time. */
  void noteExpiries(Resolver resolver) {
    earliestExpiry = Math.min(earliestExpiry, resolver.earliestExpiry());
    hasMetExpired |= resolver.latestExpired() != Long.MIN_VALUE;
  }
}

package dev.varve.internal.read;

import dev.varve.internal.entry.Coverage;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.entry.RangeDeleteLog;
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

  /** The keys that a cursor has passed since a seek. It grows in one direction. */
  static final class Extent {
    private final Key origin;
    private final Key reach;
    private final boolean forward;

    private Extent(Key origin, boolean forward) {
      this.origin = origin.copy();
      this.reach = origin.copy();
      this.forward = forward;
    }

    void reachRow(Key key) {
      reach.set(key);
      if (forward) {
        reach.increment();
      }
    }

    void reachEnd(KeyRange range) {
      reach.set(forward ? range.limit() : range.start());
    }
  }

  private final LiveKeyspace keyspace;
  private final ReadPoint point;
  private final NavigableMap<Key, Write> writes = new TreeMap<>();
  private final Set<Key> keysRead = new LinkedHashSet<>();
  private final List<Extent> extents = new ArrayList<>();
  private RangeDeleteLog rangeDeletes = new RangeDeleteLog();
  private long lastSequence;
  private long earliestExpiry = Expiry.NEVER;

  public Workspace(LiveKeyspace keyspace, ReadPoint point) {
    this.keyspace = keyspace;
    this.point = point;
  }

  public LiveKeyspace keyspace() {
    return keyspace;
  }

  public void add(int kind, byte[] key, byte[] value, long expiresAt) {
    HeapEntry entry = new HeapEntry(++lastSequence, kind, expiresAt, value.clone());
    writes.compute(Key.of(key), (_, older) -> new Write(entry, older));
  }

  public void deleteRange(KeyRange range) {
    if (!range.isEmpty()) {
      rangeDeletes.add(new RangeDelete(range, ++lastSequence));
    }
  }

  /** Forgets the writes after a sequence number. It walks all keys that were written. */
  public void forgetAfter(long sequence) {
    writes.replaceAll((_, newest) -> {
      Write write = newest;
      while (write.entry().sequence() > sequence && write.older() != null) {
        write = write.older();
      }
      return write;
    });
    writes.values().removeIf(write -> write.entry().sequence() > sequence);
    RangeDeleteLog kept = new RangeDeleteLog();
    rangeDeletes.upTo(sequence).forEach(kept::add);
    rangeDeletes = kept;
  }

  public boolean hasRead() {
    return !keysRead.isEmpty() || !extents.isEmpty();
  }

  /** The keys that were looked up in the store. */
  public Set<Key> keysRead() {
    return keysRead;
  }

  /** The ranges that cursors have passed. */
  public List<KeyRange> rangesRead() {
    return extents.stream()
        .map(it ->
            it.forward ? new KeyRange(it.origin, it.reach) : new KeyRange(it.reach, it.origin))
        .filter(range -> !range.isEmpty())
        .toList();
  }

  /** When the first thing that was read expires. */
  public long earliestExpiry() {
    return earliestExpiry;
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

  Coverage coverage() {
    return rangeDeletes;
  }

  void noteRead(Key key) {
    keysRead.add(key.copy());
  }

  Extent noteSeek(Key origin, boolean forward) {
    extents.add(new Extent(origin, forward));
    return extents.getLast();
  }

  void noteExpiry(long expiresAt) {
    earliestExpiry = Math.min(earliestExpiry, expiresAt);
  }
}

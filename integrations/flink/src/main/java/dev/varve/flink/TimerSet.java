package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterators;
import java.util.TreeSet;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.heap.AbstractHeapPriorityQueueElement;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one key group, as rows whose keys sort by time. The earliest are also on the heap,
 * so that a poll reads the store only now and then.
 */
final class TimerSet<T> extends AbstractHeapPriorityQueueElement
    implements InternalPriorityQueue<T> {
  private static final int MAX_CACHED_IN_SET = 128;
  private static final int MAX_CACHED_IN_SERVICE = 1 << 16;
  private static final byte[] NO_VALUE = {};

  /** What the sets of one timer service share. */
  record Service<T>(
      StateTable table,
      TypeSerializer<T> serializer,
      int maxCached,
      DataOutputSerializer out,
      DataInputDeserializer in) {
    Service(StateTable table, TypeSerializer<T> serializer, int groups) {
      this(
          table,
          serializer,
          Math.min(MAX_CACHED_IN_SET, MAX_CACHED_IN_SERVICE / groups),
          new DataOutputSerializer(64),
          new DataInputDeserializer());
    }
  }

  private final Service<T> service;
  private final StateTable table;
  private final byte[] group;

  /** The stored keys of exactly the timers before {@link #limit}. */
  private final TreeSet<byte[]> cached = new TreeSet<>(Arrays::compareUnsigned);

  /** Null while all timers are cached. */
  private byte @Nullable [] limit;

  private @Nullable T first;

  TimerSet(Service<T> service, byte[] group) {
    this.service = service;
    this.table = service.table;
    this.group = group;
    limit = group;
  }

  @Override
  public @Nullable T peek() {
    if (first == null && !isEmpty()) {
      first = timerOf(requireNonNull(table.wholeKey(cached.first())));
    }
    return first;
  }

  @Override
  public @Nullable T poll() {
    T polled = peek();
    if (polled != null) {
      table.deleteStored(cached.removeFirst());
      first = null;
    }
    return polled;
  }

  /** Returns whether the timer is now the first. */
  @Override
  public boolean add(T timer) {
    refill();
    byte[] key = keyOf(timer);
    byte[] stored = table.storedKey(key);
    boolean isCached = isBeforeLimit(stored);
    if (isCached && !cached.add(stored)) {
      return false;
    }
    try {
      table.put(key, NO_VALUE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (cached.size() > service.maxCached) {
      limit = cached.removeLast();
    }
    return isCached && noteIfFirst(stored);
  }

  /** Returns whether the timer was the first. */
  @Override
  public boolean remove(T timer) {
    if (isEmpty()) {
      return false;
    }
    byte[] stored = table.storedKey(keyOf(timer));
    boolean wasFirst = noteIfFirst(stored);
    if (!isBeforeLimit(stored) || cached.remove(stored)) {
      table.deleteStored(stored);
    }
    return wasFirst;
  }

  @Override
  public boolean isEmpty() {
    refill();
    return cached.isEmpty();
  }

  @Override
  public int size() {
    return limit == null ? cached.size() : Math.toIntExact(table.rows.count(Range.prefix(group)));
  }

  @Override
  public void addAll(@Nullable Collection<? extends T> timers) {
    if (timers != null) {
      timers.forEach(this::add);
    }
  }

  @Override
  public CloseableIterator<T> iterator() {
    Iterator<T> walk = new RowWalk<>(table, Range.prefix(group), (key, _) -> timerOf(key));
    // Through a spliterator, which takes away a remove that would pass the cache by.
    return CloseableIterator.adapterForIterator(
        Spliterators.iterator(Spliterators.spliteratorUnknownSize(walk, 0)));
  }

  private boolean isBeforeLimit(byte[] stored) {
    return limit == null || Arrays.compareUnsigned(stored, limit) < 0;
  }

  private boolean noteIfFirst(byte[] stored) {
    boolean isFirst = Arrays.equals(stored, cached.first());
    first = isFirst ? null : first;
    return isFirst;
  }

  /** It starts at the limit, and so passes none of the timers that have fired. */
  private void refill() {
    if (cached.isEmpty() && limit != null) {
      try (Cursor rows = table.rows.cursor(Range.prefix(group).intersect(Range.from(limit)))) {
        boolean hasMore;
        while ((hasMore = rows.next()) && cached.size() < service.maxCached) {
          cached.add(rows.key());
        }
        limit = hasMore ? rows.key() : null;
      }
    }
  }

  private byte[] keyOf(T timer) {
    try {
      service.out.clear();
      service.out.write(group);
      service.serializer.serialize(timer, service.out);
      return service.out.getCopyOfBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private T timerOf(byte[] key) {
    try {
      service.in.setBuffer(key, group.length, key.length - group.length);
      return service.serializer.deserialize(service.in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.jspecify.annotations.Nullable;

/** Rows by key and the start of their window. */
class WindowBytesStore extends SegmentedStore implements WindowStore<Bytes, byte[]> {
  /** What the windows are like. */
  record Shape(long sizeMs, boolean retainsDuplicates) {}

  /** Kafka tells what values hold by these types. */
  static class Timestamped extends WindowBytesStore implements TimestampedBytesStore {
    Timestamped(StoreCore core, Shape shape) {
      super(core, shape, IsolationLevel.READ_UNCOMMITTED);
    }
  }

  static final class WithHeaders extends Timestamped implements HeadersBytesStore {
    WithHeaders(StoreCore core, Shape shape) {
      super(core, shape);
    }
  }

  private final Shape shape;

  /** Numbers the values of a store of duplicates, as RocksDB's does. That decides their order. */
  private int duplicate;

  WindowBytesStore(StoreCore core, Shape shape, IsolationLevel isolation) {
    super(core, isolation);
    this.shape = shape;
  }

  @Override
  public ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    WindowBytesStore view = new WindowBytesStore(core, shape, level);
    view.duplicate = duplicate;
    return view;
  }

  @Override
  public void put(Bytes key, byte @Nullable [] value, long windowStart) {
    if (shape.retainsDuplicates()) {
      if (value == null) {
        // Nothing says which of them to delete. The changelog counts it all the same, so a replay
        // would now write each later value beside its row and not over it.
        core.undoUncommittedWrites();
        return;
      }
      duplicate = (duplicate + 1) & Integer.MAX_VALUE;
    }
    core.put(changelogKey(key, windowStart), value);
  }

  @Override
  public byte @Nullable [] fetch(Bytes key, long windowStart) {
    return core.get(changelogKey(key, windowStart), isolation);
  }

  @Override
  public WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
    return starts(key, from, to, true);
  }

  @Override
  public WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
    return starts(key, from, to, false);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return scanKeys(keyFrom, keyTo, from, to, true, this::windowOf);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return scanKeys(keyFrom, keyTo, from, to, false, this::windowOf);
  }

  /** Kafka emits closed windows from here. */
  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
    return scanTimes(Math.max(from, core.earliestLive()), to, true, this::windowOf);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
    return scanTimes(Math.max(from, core.earliestLive()), to, false, this::windowOf);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
    return fetchAll(0, Long.MAX_VALUE);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
    return backwardFetchAll(0, Long.MAX_VALUE);
  }

  private byte[] changelogKey(Bytes key, long windowStart) {
    return WindowKeySchema.toStoreKeyBinary(key, windowStart, duplicate).get();
  }

  private Windowed<Bytes> windowOf(byte[] changelogKey) {
    return WindowKeySchema.fromStoreBytesKey(changelogKey, shape.sizeMs());
  }

  private WindowStoreIterator<byte[]> starts(Bytes key, long from, long to, boolean forward) {
    requireNonNull(key, "key cannot be null");
    return new Starts(scanKeys(key, key, from, to, forward, segments::timeOf));
  }

  private record Starts(KeyValueIterator<Long, byte[]> rows)
      implements WindowStoreIterator<byte[]> {
    @Override
    public boolean hasNext() {
      return rows.hasNext();
    }

    @Override
    public KeyValue<Long, byte[]> next() {
      return rows.next();
    }

    @Override
    public Long peekNextKey() {
      return rows.peekNextKey();
    }

    @Override
    public void close() {
      rows.close();
    }
  }
}

package dev.varve.streams;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Windows that are emitted on close, presented so that Kafka gives them its time-ordered cache. The
 * usual cache would merge its entries with the store's by key.
 *
 * <p>Kafka chooses by whether its own time-ordered store is at the end of the chain of wrappers. So
 * this shows one, which is never opened, and sends every call to Varve's.
 */
class TimeOrderedWindows extends WrappedStateStore<WindowStore<Bytes, byte[]>, Bytes, byte[]>
    implements WindowStore<Bytes, byte[]>, TimestampedBytesStore {
  static final class WithHeaders extends TimeOrderedWindows implements HeadersBytesStore {
    WithHeaders(WindowBytesStore store, WindowStore<Bytes, byte[]> standIn) {
      super(store, standIn);
    }
  }

  private final WindowBytesStore store;
  private final WindowStore<Bytes, byte[]> standIn;

  TimeOrderedWindows(WindowBytesStore store, WindowStore<Bytes, byte[]> standIn) {
    super(store);
    this.store = store;
    this.standIn = standIn;
  }

  @Override
  public WindowStore<Bytes, byte[]> wrapped() {
    return standIn;
  }

  @Override
  public <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    return store.query(query, bound, config);
  }

  @Override
  public ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel level) {
    return store.readOnly(level);
  }

  @Override
  public void put(Bytes key, byte @Nullable [] value, long windowStart) {
    store.put(key, value, windowStart);
  }

  @Override
  public byte @Nullable [] fetch(Bytes key, long windowStart) {
    return store.fetch(key, windowStart);
  }

  @Override
  public WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
    return store.fetch(key, from, to);
  }

  @Override
  public WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
    return store.backwardFetch(key, from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return store.fetch(keyFrom, keyTo, from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
      @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
    return store.backwardFetch(keyFrom, keyTo, from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
    return store.fetchAll(from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
    return store.backwardFetchAll(from, to);
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
    return store.all();
  }

  @Override
  public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
    return store.backwardAll();
  }
}

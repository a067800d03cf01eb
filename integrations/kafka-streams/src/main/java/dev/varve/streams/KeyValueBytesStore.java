package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.jspecify.annotations.Nullable;

/** Rows by key alone. */
class KeyValueBytesStore extends BytesStore implements KeyValueStore<Bytes, byte @Nullable []> {
  /** Kafka tells what values hold by these types. */
  static final class Timestamped extends KeyValueBytesStore implements TimestampedBytesStore {
    Timestamped(StoreCore core) {
      super(core, IsolationLevel.READ_UNCOMMITTED);
    }
  }

  static final class WithHeaders extends KeyValueBytesStore implements HeadersBytesStore {
    WithHeaders(StoreCore core) {
      super(core, IsolationLevel.READ_UNCOMMITTED);
    }
  }

  KeyValueBytesStore(StoreCore core, IsolationLevel isolation) {
    super(core, isolation);
  }

  @Override
  public ReadOnlyKeyValueStore<Bytes, byte @Nullable []> readOnly(IsolationLevel level) {
    return new KeyValueBytesStore(core, level);
  }

  @Override
  public byte @Nullable [] get(Bytes key) {
    return core.get(bytesOf(key), isolation);
  }

  @Override
  public void put(Bytes key, byte @Nullable [] value) {
    core.put(bytesOf(key), value);
  }

  @Override
  public byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
    byte[] present = get(key);
    if (present == null && value != null) {
      put(key, value);
    }
    return present;
  }

  @Override
  public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
    entries.forEach(entry -> bytesOf(entry.key));
    entries.forEach(entry -> put(entry.key, entry.value));
  }

  @Override
  public byte @Nullable [] delete(Bytes key) {
    byte[] old = get(key);
    put(key, null);
    return old;
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
    return scan(between(from, to), true);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseRange(@Nullable Bytes from, @Nullable Bytes to) {
    return scan(between(from, to), false);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> all() {
    return range(null, null);
  }

  @Override
  public KeyValueIterator<Bytes, byte[]> reverseAll() {
    return reverseRange(null, null);
  }

  @Override
  public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(
      P prefix, S serializer) {
    requireNonNull(prefix, "prefix cannot be null");
    return scan(List.of(Span.startingWith(serializer.serialize(null, prefix))), true);
  }

  @Override
  public long approximateNumEntries() {
    return core.estimateRows();
  }

  private KeyValueIterator<Bytes, byte[]> scan(List<Span> spans, boolean forward) {
    RowIterator.Search<Bytes> every =
        (rows, _) -> {
          byte[] key = rows.next();
          return key == null ? null : new KeyValue<>(Bytes.wrap(key), rows.value());
        };
    return new RowIterator<>(core, isolation, new RowIterator.Plan<>(spans, forward, every, false))
        .started();
  }

  private static List<Span> between(@Nullable Bytes from, @Nullable Bytes to) {
    if (RowIterator.isInverted(from, to)) {
      return List.of();
    }
    byte[] start = from == null ? new byte[0] : from.get();
    return List.of(new Span(start, to == null ? null : Span.successor(to.get())));
  }
}

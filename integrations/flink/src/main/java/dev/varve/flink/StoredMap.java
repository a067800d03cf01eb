package dev.varve.flink;

import dev.varve.Cursor;
import dev.varve.Range;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.jspecify.annotations.Nullable;

/** A map state: a row for each entry. A value starts with a flag that says whether it is null. */
final class StoredMap<K, N, UK, UV> extends StoredState<K, N, Map<UK, UV>>
    implements InternalMapState<K, N, UK, UV> {
  StoredMap(VarveKeyedStateBackend<K> backend, StateTable table) {
    super(backend, table);
  }

  @Override
  public @Nullable UV get(UK key) throws IOException {
    byte[] value = table.get(rowKey(key));
    return value == null ? null : valueOf(value, serializers(), in);
  }

  @Override
  public void put(UK key, @Nullable UV value) throws IOException {
    store(rowKey(key), value);
  }

  @Override
  public void putAll(@Nullable Map<UK, UV> entries) throws IOException {
    if (entries != null) {
      for (Map.Entry<UK, UV> entry : entries.entrySet()) {
        put(entry.getKey(), entry.getValue());
      }
    }
  }

  @Override
  public void remove(UK key) throws IOException {
    table.delete(rowKey(key));
  }

  @Override
  public boolean contains(UK key) throws IOException {
    return table.contains(rowKey(key));
  }

  @Override
  public Iterable<Map.Entry<UK, UV>> entries() {
    return this::iterator;
  }

  @Override
  public Iterable<UK> keys() {
    byte[] owner = owner();
    return () -> walk(owner, serializers(), in, Map.Entry::getKey);
  }

  @Override
  public Iterable<UV> values() {
    byte[] owner = owner();
    return () -> walk(owner, serializers(), in, Map.Entry::getValue);
  }

  @Override
  public Iterator<Map.Entry<UK, UV>> iterator() {
    return walk(owner(), serializers(), in, entry -> entry);
  }

  @Override
  public boolean isEmpty() {
    try (Cursor rows = table.rows.cursor(rangeOf(owner()))) {
      return !rows.next();
    }
  }

  /** Row by row: most maps are small, and every later read would have to pass a range delete. */
  @Override
  public void clear() {
    try (Cursor rows = table.rows.cursor(rangeOf(owner()))) {
      while (rows.next()) {
        table.deleteStored(rows.key());
      }
    }
  }

  @Override
  public byte @Nullable [] getSerializedValue(
      byte[] keyAndNamespace,
      TypeSerializer<K> keys,
      TypeSerializer<N> namespaces,
      TypeSerializer<Map<UK, UV>> maps)
      throws IOException {
    MapSerializer<UK, UV> own = (MapSerializer<UK, UV>) maps;
    Iterator<Map.Entry<UK, UV>> entries =
        walk(
            queriedKey(keyAndNamespace, keys, namespaces),
            own,
            new DataInputDeserializer(),
            entry -> entry);
    return entries.hasNext()
        ? KvStateSerializer.serializeMap(
            () -> entries, own.getKeySerializer(), own.getValueSerializer())
        : null;
  }

  private <T> Iterator<T> walk(
      byte[] owner,
      MapSerializer<UK, UV> serializers,
      DataInputDeserializer input,
      Function<Map.Entry<UK, UV>, T> element) {
    return new RowWalk<>(
        table,
        rangeOf(owner),
        (key, value) -> element.apply(new Row(key, owner.length, value, serializers, input)));
  }

  private void store(byte[] key, @Nullable UV value) throws IOException {
    out.clear();
    out.writeBoolean(value == null);
    if (value != null) {
      serializers().getValueSerializer().serialize(value, out);
    }
    table.put(key, out.getCopyOfBuffer());
  }

  private @Nullable UV valueOf(
      byte[] bytes, MapSerializer<UK, UV> serializers, DataInputDeserializer input)
      throws IOException {
    input.setBuffer(bytes);
    return input.readBoolean() ? null : serializers.getValueSerializer().deserialize(input);
  }

  private byte[] owner() {
    byte[] owner = key();
    table.filterBy(owner.length);
    return owner;
  }

  private byte[] rowKey(UK key) throws IOException {
    return key(key, serializers().getKeySerializer());
  }

  private MapSerializer<UK, UV> serializers() {
    return (MapSerializer<UK, UV>) getValueSerializer();
  }

  private static Range rangeOf(byte[] owner) {
    return Range.prefix(LongKeys.shorten(owner));
  }

  /** Deserializes its key and its value when they are first asked for. */
  private final class Row implements Map.Entry<UK, UV> {
    private final byte[] rowKey;
    private final int ownerBytes;
    private final MapSerializer<UK, UV> serializers;
    private final DataInputDeserializer input;
    private byte @Nullable [] unread;
    private @Nullable UK key;
    private @Nullable UV value;

    Row(
        byte[] rowKey,
        int ownerBytes,
        byte[] value,
        MapSerializer<UK, UV> serializers,
        DataInputDeserializer input) {
      this.rowKey = rowKey;
      this.ownerBytes = ownerBytes;
      this.unread = value;
      this.serializers = serializers;
      this.input = input;
    }

    @Override
    public UK getKey() {
      try {
        if (key == null) {
          input.setBuffer(rowKey, ownerBytes, rowKey.length - ownerBytes);
          key = serializers.getKeySerializer().deserialize(input);
        }
        return key;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    @SuppressWarnings("NullAway") // A map state holds nulls.
    public UV getValue() {
      try {
        if (unread != null) {
          value = valueOf(unread, serializers, input);
          unread = null;
        }
        return value;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public UV setValue(UV newValue) {
      UV old = getValue();
      try {
        store(rowKey, newValue);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      value = newValue;
      return old;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Map.Entry<?, ?> entry
          && Objects.equals(getKey(), entry.getKey())
          && Objects.equals(getValue(), entry.getValue());
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(getKey()) ^ Objects.hashCode(getValue());
    }

    @Override
    public String toString() {
      return getKey() + "=" + getValue();
    }
  }
}

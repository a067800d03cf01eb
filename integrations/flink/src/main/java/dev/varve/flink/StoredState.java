package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.jspecify.annotations.Nullable;

/**
 * What the kinds of state share: the row of the current key and namespace, and its value's bytes.
 */
abstract class StoredState<K, N, V> implements InternalKvState<K, N, V> {
  final StateTable table;
  final DataOutputSerializer out = new DataOutputSerializer(128);
  final DataInputDeserializer in = new DataInputDeserializer();

  private final VarveKeyedStateBackend<K> backend;
  private @Nullable N namespace;

  StoredState(VarveKeyedStateBackend<K> backend, StateTable table) {
    this.backend = backend;
    this.table = table;
  }

  /** Takes what the descriptor has beside its serializer. A state can be registered again. */
  void describe(StateDescriptor<?, V> descriptor) {}

  @Override
  public TypeSerializer<K> getKeySerializer() {
    return backend.getKeySerializer();
  }

  @Override
  public TypeSerializer<N> getNamespaceSerializer() {
    return table.<N, V>stateInfo().getNamespaceSerializer();
  }

  @Override
  public TypeSerializer<V> getValueSerializer() {
    return table.<N, V>stateInfo().getStateSerializer();
  }

  @Override
  public void setCurrentNamespace(N current) {
    namespace = current;
  }

  @Override
  public void clear() {
    table.delete(key());
  }

  @Override
  public byte @Nullable [] getSerializedValue(
      byte[] keyAndNamespace,
      TypeSerializer<K> keys,
      TypeSerializer<N> namespaces,
      TypeSerializer<V> values)
      throws Exception {
    return table.get(queriedKey(keyAndNamespace, keys, namespaces));
  }

  /** Flink asks for this to clean up on the heap, and does without. */
  @Override
  public StateIncrementalVisitor<K, N, V> getStateIncrementalVisitor(int maxEntries) {
    throw new UnsupportedOperationException("Rows expire in the store, with no visitor");
  }

  final byte[] key() {
    return backend.keyBuilder.buildCompositeKeyNamespace(
        requireNonNull(namespace), getNamespaceSerializer());
  }

  final <UK> byte[] key(UK mapKey, TypeSerializer<UK> serializer) throws IOException {
    return backend.keyBuilder.buildCompositeKeyNamesSpaceUserKey(
        requireNonNull(namespace), getNamespaceSerializer(), mapKey, serializer);
  }

  /** A query comes on another thread, with serializers of its own. */
  final byte[] queriedKey(
      byte[] keyAndNamespace, TypeSerializer<K> keys, TypeSerializer<N> namespaces)
      throws IOException {
    Tuple2<K, N> asked =
        KvStateSerializer.deserializeKeyAndNamespace(keyAndNamespace, keys, namespaces);
    SerializedCompositeKeyBuilder<K> builder =
        new KeyLayout<>(keys, backend.layout().groupBytes()).newBuilder();
    builder.setKeyAndKeyGroup(
        asked.f0,
        KeyGroupRangeAssignment.assignToKeyGroup(asked.f0, backend.getNumberOfKeyGroups()));
    return builder.buildCompositeKeyNamespace(asked.f1, namespaces);
  }

  final @Nullable V read(byte[] key) throws IOException {
    byte[] value = table.get(key);
    if (value == null) {
      return null;
    }
    in.setBuffer(value);
    return getValueSerializer().deserialize(in);
  }

  final void write(byte[] key, V value) throws IOException {
    table.put(key, bytesOf(value, getValueSerializer()));
  }

  final <T> byte[] bytesOf(T value, TypeSerializer<T> serializer) throws IOException {
    out.clear();
    serializer.serialize(value, out);
    return out.getCopyOfBuffer();
  }
}

package dev.varve.flink;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;

/**
 * Flink's own form of a row's key, as in a canonical savepoint.
 *
 * <pre>
 * state: | key group | key | namespace | a map's key |
 * timer: | key group | time | key | namespace |
 * </pre>
 */
record KeyLayout<K>(TypeSerializer<K> keys, int groupBytes) {
  /** The key and the namespace at the start of a row's key, and how many bytes they take. */
  record Owner<K, N>(K key, N namespace, int length) {}

  /** For another thread, since a serializer may have state. */
  KeyLayout<K> duplicate() {
    return new KeyLayout<>(keys.duplicate(), groupBytes);
  }

  SerializedCompositeKeyBuilder<K> newBuilder() {
    return new SerializedCompositeKeyBuilder<>(keys, groupBytes, 32);
  }

  byte[] prefixOf(int group) {
    byte[] prefix = new byte[groupBytes];
    CompositeKeySerializationUtils.serializeKeyGroup(group, prefix);
    return prefix;
  }

  int groupOf(byte[] key) {
    return CompositeKeySerializationUtils.extractKeyGroup(groupBytes, key);
  }

  <N> Owner<K, N> ownerOf(byte[] key, TypeSerializer<N> namespaces) {
    DataInputDeserializer in = new DataInputDeserializer(key, groupBytes, key.length - groupBytes);
    boolean hasLengths = CompositeKeySerializationUtils.isAmbiguousKeyPossible(keys, namespaces);
    try {
      return new Owner<>(
          CompositeKeySerializationUtils.readKey(keys, in, hasLengths),
          CompositeKeySerializationUtils.readNamespace(namespaces, in, hasLengths),
          in.getPosition());
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read the key of a row of state", e);
    }
  }
}

package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer.TtlAwareListSerializer;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer.TtlAwareMapSerializer;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** Turns the values of a restored state into those of its new serializer, with or without a TTL. */
final class Migration {
  private final String name;
  private final StateDescriptor.Type type;
  private final TtlAwareSerializer<Object, ?> from;
  private final TtlAwareSerializer<Object, ?> to;
  private final TtlTimeProvider time;
  private final DataOutputSerializer out = new DataOutputSerializer(128);

  private Migration(RegisteredKeyValueStateBackendMetaInfo<?, ?> info, TtlTimeProvider time) {
    this.time = time;
    name = info.getName();
    type = info.getStateType();
    from = ofElements(info.getPreviousStateSerializer());
    to = ofElements(info.getStateSerializer());
  }

  /** Gives a state the job's serializers. Returns null if its rows can stay as they are. */
  static <N, V> @Nullable Migration of(
      RegisteredKeyValueStateBackendMetaInfo<N, V> info,
      TypeSerializer<N> namespaces,
      StateDescriptor<?, V> descriptor,
      TtlTimeProvider time)
      throws StateMigrationException {
    TypeSerializer<N> oldNamespaces = info.getNamespaceSerializer();
    requireSameBytes(
        "namespace", info.updateNamespaceSerializer(namespaces), oldNamespaces, namespaces);
    info.checkStateMetaInfo(descriptor);
    TypeSerializer<V> old = info.getStateSerializer();
    TypeSerializerSchemaCompatibility<V> values =
        info.updateStateSerializer(descriptor.getSerializer());
    if (values.isIncompatible()) {
      throw new StateMigrationException(
          "The state %s was written with the serializer %s, which is incompatible with %s"
              .formatted(info.getName(), old, descriptor.getSerializer()));
    } else if (!values.isCompatibleAfterMigration()) {
      return null;
    }
    if (info.getStateType() == StateDescriptor.Type.MAP) {
      checkMapKeys(info);
    }
    return new Migration(info, time);
  }

  /** What is part of a row's key cannot migrate, since equal keys must have equal bytes. */
  static void requireSameBytes(
      String part, TypeSerializerSchemaCompatibility<?> compatibility, Object old, Object given)
      throws StateMigrationException {
    if (compatibility.isIncompatible() || compatibility.isCompatibleAfterMigration()) {
      throw new StateMigrationException(
          "The new %s serializer (%s) must be compatible with the previous one (%s)"
              .formatted(part, given, old));
    }
  }

  @SuppressWarnings("unchecked")
  static <T> void checkTimers(RegisteredStateMetaInfoBase restored, TypeSerializer<T> serializer) {
    RegisteredPriorityQueueStateBackendMetaInfo<T> info =
        (RegisteredPriorityQueueStateBackendMetaInfo<T>) restored;
    if (info.updateElementSerializer(serializer).isIncompatible()) {
      throw new FlinkRuntimeException(
          new StateMigrationException(
              "The timers %s were written with a serializer that is incompatible with %s"
                  .formatted(info.getName(), serializer)));
    }
  }

  byte[] apply(byte[] value) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(value);
    out.clear();
    switch (type) {
      case LIST -> {
        for (convert(in); in.available() > 0; convert(in)) {
          out.write(in.readByte());
        }
      }
      case MAP -> {
        Object old = in.readBoolean() ? null : from.deserialize(in);
        // A TTL wraps a null too.
        Object plain =
            old instanceof TtlValue<?> it && from.isTtlEnabled() ? it.getUserValue() : old;
        boolean isNull = plain == null && !to.isTtlEnabled();
        out.writeBoolean(isNull);
        try {
          if (!isNull) {
            to.migrateValueFromPriorSerializer(from, () -> old, out, time);
          }
        } catch (RuntimeException e) {
          if (plain != null) {
            throw e;
          }
          throw new IOException(
              "The map %s has a null, which its serializer cannot hold under a TTL".formatted(name),
              e);
        }
      }
      default -> convert(in);
    }
    return out.getCopyOfBuffer();
  }

  private void convert(DataInputDeserializer in) throws IOException {
    to.migrateValueFromPriorSerializer(from, () -> from.deserialize(in), out, time);
  }

  @SuppressWarnings("unchecked")
  private TtlAwareSerializer<Object, ?> ofElements(TypeSerializer<?> serializer) {
    TtlAwareSerializer<?, ?> whole = TtlAwareSerializer.wrapTtlAwareSerializer(serializer);
    return (TtlAwareSerializer<Object, ?>)
        switch (type) {
          case LIST -> ((TtlAwareListSerializer<?>) whole).getElementSerializer();
          case MAP -> ((TtlAwareMapSerializer<?, ?>) whole).getValueSerializer();
          default -> whole;
        };
  }

  @SuppressWarnings("unchecked")
  private static <UK> void checkMapKeys(RegisteredKeyValueStateBackendMetaInfo<?, ?> info)
      throws StateMigrationException {
    TypeSerializerSnapshot<UK> old =
        ((MapSerializerSnapshot<UK, ?>) requireNonNull(info.getPreviousStateSerializerSnapshot()))
            .getKeySerializerSnapshot();
    TypeSerializer<UK> given =
        ((MapSerializer<UK, ?>) info.getStateSerializer()).getKeySerializer();
    if (!given.snapshotConfiguration().resolveSchemaCompatibility(old).isCompatibleAsIs()) {
      throw new StateMigrationException(
          "The keys of the map %s have another schema now, and only its values can migrate"
              .formatted(info.getName()));
    }
  }
}

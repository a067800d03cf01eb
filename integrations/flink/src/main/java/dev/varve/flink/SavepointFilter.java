package dev.varve.flink;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.jspecify.annotations.Nullable;

/** Applies a state's {@code cleanupFullSnapshot} to the bytes of a row. It serves one savepoint. */
interface SavepointFilter {
  SavepointFilter NONE = value -> value;

  /** Returns what is left of a value, or null. */
  byte @Nullable [] apply(byte[] value) throws IOException;

  static <E> SavepointFilter of(
      StateTable table, @Nullable StateSnapshotTransformFactory<E> factory) {
    if (factory == null) {
      return NONE;
    }
    return switch (table.stateInfo().getStateType()) {
      case LIST -> factory.createForDeserializedState().map(it -> ofList(table, it)).orElse(NONE);
      case MAP -> factory.createForSerializedState().map(SavepointFilter::ofMap).orElse(NONE);
      default ->
          factory
              .createForSerializedState()
              .<SavepointFilter>map(it -> it::filterOrTransform)
              .orElse(NONE);
    };
  }

  private static <E> SavepointFilter ofList(
      StateTable table, StateSnapshotTransformer<E> transformer) {
    TypeSerializer<E> elements =
        ((ListSerializer<E>) table.<Object, List<E>>stateInfo().getStateSerializer())
            .getElementSerializer()
            .duplicate();
    ListDelimitedSerializer lists = new ListDelimitedSerializer();
    return value -> {
      List<E> kept =
          lists.deserializeList(value, elements).stream()
              .flatMap(it -> Stream.ofNullable(transformer.filterOrTransform(it)))
              .toList();
      return kept.isEmpty() ? null : lists.serializeList(kept, elements);
    };
  }

  /** The transformer sees the value without its flag for null. */
  private static SavepointFilter ofMap(StateSnapshotTransformer<byte[]> transformer) {
    return value -> {
      if (value[0] != 0) {
        return value;
      }
      byte[] kept = transformer.filterOrTransform(Arrays.copyOfRange(value, 1, value.length));
      return kept == null ? null : ByteBuffer.allocate(1 + kept.length).put(1, kept).array();
    };
  }
}

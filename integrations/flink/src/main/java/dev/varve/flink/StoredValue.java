package dev.varve.flink;

import java.io.IOException;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.jspecify.annotations.Nullable;

/** A value state: one row. */
final class StoredValue<K, N, V> extends StoredState<K, N, V>
    implements InternalValueState<K, N, V> {
  private @Nullable V fallback;

  StoredValue(VarveKeyedStateBackend<K> backend, StateTable table) {
    super(backend, table);
  }

  @Override
  void describe(StateDescriptor<?, V> descriptor) {
    fallback = descriptor.getDefaultValue();
  }

  @Override
  public @Nullable V value() throws IOException {
    V value = read(key());
    return value != null || fallback == null ? value : getValueSerializer().copy(fallback);
  }

  @Override
  public void update(@Nullable V value) throws IOException {
    if (value == null) {
      clear();
    } else {
      write(key(), value);
    }
  }
}

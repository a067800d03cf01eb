package dev.varve.flink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;
import org.apache.flink.runtime.state.internal.InternalMergingState;
import org.apache.flink.runtime.state.internal.InternalReducingState;
import org.jspecify.annotations.Nullable;

/** A reducing or aggregating state: one row, which each addition reads and writes. */
abstract class StoredFold<K, N, IN, V, OUT> extends StoredState<K, N, V>
    implements InternalMergingState<K, N, IN, V, OUT> {
  StoredFold(VarveKeyedStateBackend<K> backend, StateTable table) {
    super(backend, table);
  }

  abstract V fold(@Nullable V old, IN added) throws Exception;

  abstract V merge(V first, V second) throws Exception;

  @Override
  public void add(IN value) throws Exception {
    byte[] key = key();
    write(key, fold(read(key), value));
  }

  @Override
  public @Nullable V getInternal() throws IOException {
    return read(key());
  }

  @Override
  public void updateInternal(V value) throws IOException {
    write(key(), value);
  }

  /** The target comes last, as on RocksDB, for functions that do not commute. */
  @Override
  public void mergeNamespaces(N target, @Nullable Collection<N> sources) throws Exception {
    V merged = null;
    for (N source : requireNonNullElse(sources, List.<N>of())) {
      if (source != null) {
        setCurrentNamespace(source);
        V value = getInternal();
        if (value != null) {
          clear();
          merged = merged == null ? value : merge(merged, value);
        }
      }
    }
    if (merged != null) {
      setCurrentNamespace(target);
      V own = getInternal();
      updateInternal(own == null ? merged : merge(merged, own));
    }
  }

  static final class Reducing<K, N, V> extends StoredFold<K, N, V, V, V>
      implements InternalReducingState<K, N, V> {
    private @Nullable ReduceFunction<V> function;

    Reducing(VarveKeyedStateBackend<K> backend, StateTable table) {
      super(backend, table);
    }

    @Override
    void describe(StateDescriptor<?, V> descriptor) {
      function = ((ReducingStateDescriptor<V>) descriptor).getReduceFunction();
    }

    @Override
    public @Nullable V get() throws IOException {
      return getInternal();
    }

    @Override
    V fold(@Nullable V old, V added) throws Exception {
      return old == null ? added : merge(old, added);
    }

    @Override
    V merge(V first, V second) throws Exception {
      return requireNonNull(function).reduce(first, second);
    }
  }

  static final class Aggregating<K, N, IN, V, OUT> extends StoredFold<K, N, IN, V, OUT>
      implements InternalAggregatingState<K, N, IN, V, OUT> {
    private @Nullable AggregateFunction<IN, V, OUT> function;

    Aggregating(VarveKeyedStateBackend<K> backend, StateTable table) {
      super(backend, table);
    }

    @Override
    @SuppressWarnings("unchecked")
    void describe(StateDescriptor<?, V> descriptor) {
      function = ((AggregatingStateDescriptor<IN, V, OUT>) descriptor).getAggregateFunction();
    }

    @Override
    public @Nullable OUT get() throws IOException {
      V accumulator = getInternal();
      return accumulator == null ? null : requireNonNull(function).getResult(accumulator);
    }

    @Override
    V fold(@Nullable V old, IN added) {
      requireNonNull(function);
      return function.add(added, old == null ? function.createAccumulator() : old);
    }

    @Override
    V merge(V first, V second) {
      return requireNonNull(function).merge(first, second);
    }
  }
}

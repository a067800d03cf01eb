package dev.varve.flink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.ListDelimitedSerializer;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.jspecify.annotations.Nullable;

/** A list state: one row, to which elements are added as merge operands. */
final class StoredList<K, N, E> extends StoredState<K, N, List<E>>
    implements InternalListState<K, N, E> {
  private final ListDelimitedSerializer lists = new ListDelimitedSerializer();

  StoredList(VarveKeyedStateBackend<K> backend, StateTable table) {
    super(backend, table);
  }

  @Override
  public @Nullable Iterable<E> get() throws IOException {
    return getInternal();
  }

  @Override
  public @Nullable List<E> getInternal() throws IOException {
    return lists.deserializeList(table.get(key()), elements());
  }

  @Override
  public void add(E value) throws IOException {
    requireNonNull(value, "A list state cannot hold null");
    table.append(key(), bytesOf(value, elements()));
  }

  @Override
  public void addAll(List<E> values) throws IOException {
    if (!values.isEmpty()) {
      table.append(key(), lists.serializeList(values, elements()));
    }
  }

  @Override
  public void update(List<E> values) throws IOException {
    if (values.isEmpty()) {
      clear();
    } else {
      table.put(key(), lists.serializeList(values, elements()));
    }
  }

  @Override
  public void updateInternal(List<E> values) throws IOException {
    update(values);
  }

  @Override
  public void mergeNamespaces(N target, @Nullable Collection<N> sources) throws IOException {
    setCurrentNamespace(target);
    byte[] targetKey = key();
    for (N source : requireNonNullElse(sources, List.<N>of())) {
      if (source != null) {
        setCurrentNamespace(source);
        byte[] moved = table.get(key());
        if (moved != null) {
          clear();
          table.append(targetKey, moved);
        }
      }
    }
    setCurrentNamespace(target);
  }

  private TypeSerializer<E> elements() {
    return ((ListSerializer<E>) getValueSerializer()).getElementSerializer();
  }
}

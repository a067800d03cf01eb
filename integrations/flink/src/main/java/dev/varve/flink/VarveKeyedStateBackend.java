package dev.varve.flink;

import dev.varve.Range;
import dev.varve.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.InternalKeyContextImpl;
import org.apache.flink.runtime.state.KeyExtractorFunction;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.PriorityComparator;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.SnapshotExecutionType;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.SnapshotStrategyRunner;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.heap.KeyGroupPartitionedPriorityQueue;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.apache.flink.util.FlinkRuntimeException;

/** The keyed state and timers of one operator's subtask, in a store of its own. */
final class VarveKeyedStateBackend<K> extends AbstractKeyedStateBackend<K> {
  /** Has the current key, serialized once for all states. */
  final SerializedCompositeKeyBuilder<K> keyBuilder;

  private final TaskStore task;
  private final StateTables<K> tables;
  private final Checkpointer<K> checkpointer;
  private final Map<String, StoredState<K, ?, ?>> states = new HashMap<>();
  private final Map<String, StateSnapshotTransformFactory<?>> transforms = new HashMap<>();

  VarveKeyedStateBackend(
      KeyedStateBackendParameters<K> parameters,
      TaskStore task,
      StateTables<K> tables,
      Checkpointer<K> checkpointer,
      LatencyTrackingStateConfig latencyTracking,
      SizeTrackingStateConfig sizeTracking) {
    super(
        parameters.getKvStateRegistry(),
        tables.layout.keys(),
        parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
        parameters.getEnv().getExecutionConfig(),
        parameters.getTtlTimeProvider(),
        latencyTracking,
        sizeTracking,
        new CloseableRegistry(),
        new InternalKeyContextImpl<>(
            parameters.getKeyGroupRange(), parameters.getNumberOfKeyGroups()));
    this.task = task;
    this.tables = tables;
    this.checkpointer = checkpointer;
    keyBuilder = tables.layout.newBuilder();
    tables.endWith(cancelStreamRegistry);
  }

  KeyLayout<K> layout() {
    return tables.layout;
  }

  Store store() {
    return task.store();
  }

  @Override
  public void setCurrentKey(K key) {
    super.setCurrentKey(key);
    keyBuilder.setKeyAndKeyGroup(key, getCurrentKeyGroupIndex());
  }

  @Override
  public void setCurrentKeyAndKeyGroup(K key, int group) {
    super.setCurrentKeyAndKeyGroup(key, group);
    keyBuilder.setKeyAndKeyGroup(key, group);
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // Flink's signature.
  public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
      TypeSerializer<N> namespaces,
      StateDescriptor<S, V> descriptor,
      StateSnapshotTransformFactory<E> transform)
      throws Exception {
    return createOrUpdateInternalState(namespaces, descriptor, transform, false);
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
      TypeSerializer<N> namespaces,
      StateDescriptor<S, V> descriptor,
      StateSnapshotTransformFactory<E> transform,
      boolean isProvisional)
      throws Exception {
    StateTable table = tables.register(namespaces, descriptor, isProvisional);
    transforms.put(descriptor.getName(), transform);
    StoredState<K, N, V> state =
        (StoredState<K, N, V>)
            states.computeIfAbsent(descriptor.getName(), _ -> newState(descriptor, table));
    state.describe(descriptor);
    return (I) state;
  }

  @Override
  public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
      KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> serializer) {
    return create(name, serializer, false);
  }

  @Override
  public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
      KeyGroupedInternalPriorityQueue<T> create(
          String name, TypeSerializer<T> serializer, boolean isProvisional) {
    TimerSet.Service<T> service =
        new TimerSet.Service<>(
            tables.registerTimers(name, serializer, isProvisional),
            serializer,
            keyGroupRange.getNumberOfKeyGroups());
    return new KeyGroupPartitionedPriorityQueue<T, TimerSet<T>>(
        KeyExtractorFunction.forKeyedObjects(),
        PriorityComparator.forPriorityComparableObjects(),
        (group, _, _, _) -> new TimerSet<>(service, layout().prefixOf(group)),
        keyGroupRange,
        numberOfKeyGroups);
  }

  @Override
  public <N> Stream<K> getKeys(String state, N namespace) {
    return getKeys(List.of(state), namespace);
  }

  @Override
  public <N> Stream<K> getKeys(List<String> names, N namespace) {
    return this.<N>ownersIn(names)
        .filter(owner -> Objects.deepEquals(owner.namespace(), namespace))
        .map(KeyLayout.Owner::key);
  }

  @Override
  public <N> Stream<Tuple2<K, N>> getKeysAndNamespaces(String state) {
    return this.<N>ownersIn(List.of(state)).map(owner -> Tuple2.of(owner.key(), owner.namespace()));
  }

  @Override
  public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
      long checkpointId, long timestamp, CheckpointStreamFactory streams, CheckpointOptions options)
      throws Exception {
    return new SnapshotStrategyRunner<>(
            "Varve checkpoint",
            checkpointer,
            cancelStreamRegistry,
            SnapshotExecutionType.ASYNCHRONOUS)
        .snapshot(checkpointId, timestamp, streams, options);
  }

  @Override
  public SavepointResources<K> savepoint() {
    return new SavepointResources<>(
        new Savepoint<>(store(), tables, transforms, keyGroupRange, keyGroupCompressionDecorator),
        SnapshotExecutionType.ASYNCHRONOUS);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    checkpointer.uploads.completed(checkpointId);
  }

  @Override
  public void notifyCheckpointAborted(long checkpointId) {
    checkpointer.uploads.aborted(checkpointId);
  }

  @Override
  public int numKeyValueStateEntries() {
    return Math.toIntExact(tables.states().mapToLong(it -> it.rows.count(Range.all())).sum());
  }

  /** A state keeps only bytes, so the caller may change an object that it has written. */
  @Override
  public boolean isSafeToReuseKVState() {
    return true;
  }

  @Override
  public String getBackendTypeIdentifier() {
    return "varve";
  }

  @Override
  public void dispose() {
    try (task) {
      super.dispose();
    }
  }

  private <N> Stream<KeyLayout.Owner<K, N>> ownersIn(List<String> names) {
    return Owners.of(
        store(),
        layout(),
        names.stream().flatMap(it -> Stream.ofNullable(tables.state(it))).toList());
  }

  private StoredState<K, ?, ?> newState(StateDescriptor<?, ?> descriptor, StateTable table) {
    return switch (descriptor.getType()) {
      case VALUE -> new StoredValue<>(this, table);
      case LIST -> new StoredList<>(this, table);
      case MAP -> new StoredMap<>(this, table);
      case REDUCING -> new StoredFold.Reducing<>(this, table);
      case AGGREGATING -> new StoredFold.Aggregating<>(this, table);
      default ->
          throw new FlinkRuntimeException("Varve has no state of the type " + descriptor.getType());
    };
  }
}

package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.state.CheckpointStorageLocationReference;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.TestTaskStateManager;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.runtime.util.TestingTaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.operators.StreamOperatorStateHandler;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.concurrent.FutureUtils;

/** Opens backends as the tasks of one slot would, and checks at the end that they left nothing. */
final class Subtasks<K> implements AutoCloseable {
  static final long MANAGED_BYTES = 32 << 20;

  final Configuration config = new Configuration();
  final AtomicLong now = new AtomicLong(System.currentTimeMillis());
  final Path folder;
  MetricGroup metrics = new UnregisteredMetricsGroup();

  private final TypeSerializer<K> keys;
  private final int groups;
  private final MockEnvironment environment;
  private final List<CheckpointableKeyedStateBackend<K>> opened = new ArrayList<>();

  Subtasks(TypeSerializer<K> keys, int groups) {
    this(keys, groups, LocalRecoveryConfig.BACKUP_AND_RECOVERY_DISABLED);
  }

  Subtasks(TypeSerializer<K> keys, int groups, LocalRecoveryConfig local) {
    this.keys = keys;
    this.groups = groups;
    try {
      folder = Files.createTempDirectory("varve-flink-test");
      environment =
          MockEnvironment.builder()
              .setManagedMemorySize(2 * MANAGED_BYTES) // Half each for Varve and RocksDB.
              .setTaskStateManager(new TestTaskStateManager(local))
              .setTaskManagerRuntimeInfo(
                  new TestingTaskManagerRuntimeInfo(new Configuration(), folder.toFile()))
              .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  CheckpointableKeyedStateBackend<K> open(Backend backend, KeyedStateHandle... state) {
    return open(backend, KeyGroupRange.of(0, groups - 1), List.of(state));
  }

  /** Gives it those of the handles that have some of its key groups. */
  CheckpointableKeyedStateBackend<K> open(
      Backend backend, KeyGroupRange range, List<KeyedStateHandle> state) {
    try {
      opened.add(
          backend
              .load(config)
              .createKeyedStateBackend(
                  new KeyedStateBackendParametersImpl<>(
                      environment,
                      environment.getJobID(),
                      "operator",
                      keys,
                      groups,
                      range,
                      environment.getTaskKvStateRegistry(),
                      now::get,
                      metrics,
                      (_, _) -> {},
                      state.stream()
                          .map(it -> it.getIntersection(range))
                          .filter(Objects::nonNull)
                          .toList(),
                      new CloseableRegistry(),
                      0.5)));
      return opened.getLast();
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  void dispose(CheckpointableKeyedStateBackend<K> backend) throws IOException {
    opened.remove(backend);
    backend.close();
    backend.dispose();
  }

  static Store storeOf(CheckpointableKeyedStateBackend<?> backend) {
    return ((VarveKeyedStateBackend<?>) backend).store();
  }

  static CheckpointStreamFactory inMemory() {
    return new MemCheckpointStreamFactory(Integer.MAX_VALUE);
  }

  static KeyedStateHandle checkpoint(CheckpointableKeyedStateBackend<?> backend, long id)
      throws Exception {
    return FutureUtils.runIfNotDoneAndGet(
            backend.snapshot(
                id, 0, inMemory(), CheckpointOptions.forCheckpointWithDefaultLocation()))
        .getJobManagerOwnedSnapshot();
  }

  static KeyedStateHandle savepoint(CheckpointableKeyedStateBackend<?> backend) throws Exception {
    CheckpointOptions options =
        new CheckpointOptions(
            SavepointType.savepoint(SavepointFormatType.CANONICAL),
            CheckpointStorageLocationReference.getDefault());
    return FutureUtils.runIfNotDoneAndGet(
            StreamOperatorStateHandler.prepareCanonicalSavepoint(backend, new CloseableRegistry())
                .snapshot(1, 0, inMemory(), options))
        .getJobManagerOwnedSnapshot();
  }

  static <S extends State> S state(
      CheckpointableKeyedStateBackend<?> backend, StateDescriptor<S, ?> descriptor)
      throws Exception {
    return backend.getPartitionedState(
        VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
  }

  static List<String> varveThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(it -> it.startsWith("varve"))
        .toList();
  }

  @Override
  public void close() throws Exception {
    while (!opened.isEmpty()) {
      dispose(opened.getLast());
    }
    assertThat(environment.getMemoryManager().verifyEmpty()).isTrue();
    assertThat(folder)
        .isDirectoryNotContaining(it -> it.getFileName().toString().startsWith("varve-"));
    environment.close();
    FileUtils.deleteDirectory(folder.toFile());
  }
}

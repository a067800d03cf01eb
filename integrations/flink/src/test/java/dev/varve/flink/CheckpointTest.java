package dev.varve.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Range;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.RunnableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.state.CheckpointStorageLocationReference;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.LocalSnapshotDirectoryProviderImpl;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStreamFactory;
import org.apache.flink.util.concurrent.FutureUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Aborts, subsumes and reuses checkpoints, and recovers from local copies. */
class CheckpointTest {
  private static final ValueStateDescriptor<byte[]> VALUE =
      new ValueStateDescriptor<>("value", BytePrimitiveArraySerializer.INSTANCE);
  private static final int GROUPS = 8;

  @TempDir Path folder;
  private Subtasks<Long> subtasks = new Subtasks<>(LongSerializer.INSTANCE, GROUPS);
  private final SharedStateRegistry registry = new SharedStateRegistryImpl();

  @AfterEach
  void close() throws Exception {
    subtasks.close();
  }

  @Test
  void onlyNewFilesAreUploadedAlsoAfterARestore() throws Exception {
    var backend = subtasks.open(Backend.VARVE);
    put(backend, 0, 2000);
    KeyedStateHandle first = complete(backend, 1, take(backend, 1, CheckpointType.CHECKPOINT));
    assertThat(first.getCheckpointedSize())
        .isEqualTo(first.getStateSize())
        .isGreaterThan(2_000_000);

    // Two histories go on from it.
    for (long start : new long[] {5000, 6000}) {
      var restored = subtasks.open(Backend.VARVE, first);
      put(restored, start, start + 10);
      KeyedStateHandle next = take(restored, start, CheckpointType.CHECKPOINT);
      assertThat(next.getCheckpointedSize()).isLessThan(50_000);
      next.registerSharedStates(registry, start);
      assertThat(keysIn(next)).hasSize(2010).contains(start).doesNotContain(11_000 - start);
      for (SnapshotType whole :
          List.of(
              CheckpointType.FULL_CHECKPOINT,
              SavepointType.savepoint(SavepointFormatType.NATIVE))) {
        assertThat(keysIn(take(restored, start + (whole.isSavepoint() ? 2 : 1), whole)))
            .hasSize(2010);
      }
    }
  }

  /** Flink deletes what only older checkpoints refer to, and its notices come late or never. */
  @Test
  void everyCompletedCheckpointHasItsFiles() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    var backend = subtasks.open(Backend.VARVE);
    NavigableMap<Long, KeyedStateHandle> pending = new TreeMap<>();
    List<Long> notices = new ArrayList<>();
    int reuses = 0;
    for (long id = 1; id <= 80; id++) {
      put(backend, id, id + 1);
      pending.put(id, take(backend, id, CheckpointType.CHECKPOINT));
      while (!pending.isEmpty() && random.nextInt(3) > 0) {
        var oldest = pending.pollFirstEntry();
        KeyedStateHandle handle = oldest.getValue();
        if (random.nextInt(4) == 0) {
          handle.discardState();
          notices.add(-oldest.getKey());
        } else {
          reuses += handle.getCheckpointedSize() < handle.getStateSize() ? 1 : 0;
          handle.registerSharedStates(registry, oldest.getKey());
          registry.checkpointCompleted(oldest.getKey());
          registry.unregisterUnusedState(oldest.getKey());
          assertThat(keysIn(handle)).hasSize(oldest.getKey().intValue());
          notices.add(oldest.getKey());
        }
      }
      while (!notices.isEmpty() && random.nextInt(3) > 0) {
        long notice = notices.remove(random.nextInt(notices.size()));
        if (notice < 0) {
          ((CheckpointListener) backend).notifyCheckpointAborted(-notice);
        } else if (random.nextInt(5) > 0) {
          ((CheckpointListener) backend).notifyCheckpointComplete(notice);
        }
      }
    }
    assertThat(reuses).isGreaterThan(5);
  }

  @Test
  void aLocalCopyRestoresWithoutTheRemoteOne() throws Exception {
    subtasks.close();
    File local = folder.resolve("local").toFile();
    subtasks =
        new Subtasks<>(
            LongSerializer.INSTANCE,
            GROUPS,
            LocalRecoveryConfig.backupAndRecoveryEnabled(
                new LocalSnapshotDirectoryProviderImpl(local, new JobID(), new JobVertexID(), 0)));
    var backend = subtasks.open(Backend.VARVE);
    put(backend, 0, 100);
    SnapshotResult<KeyedStateHandle> result =
        FutureUtils.runIfNotDoneAndGet(begin(backend, 1, CheckpointType.CHECKPOINT));
    subtasks.dispose(backend);
    result.getJobManagerOwnedSnapshot().discardState();

    var restored = subtasks.open(Backend.VARVE, result.getTaskLocalSnapshot());
    put(restored, 100, 200);
    Subtasks.storeOf(restored).keyspace("state:value").compact(Range.all());
    assertThat(keysIn(result.getTaskLocalSnapshot())).hasSize(100);
    result.getTaskLocalSnapshot().discardState();
    assertThat(filesIn(folder)).isEmpty();
  }

  @Test
  void aRescaleCopiesNoRows() throws Exception {
    List<KeyedStateHandle> halves = new ArrayList<>();
    for (KeyGroupRange range : List.of(KeyGroupRange.of(0, 3), KeyGroupRange.of(4, 7))) {
      var half = subtasks.open(Backend.VARVE, range, List.of());
      put(half, 0, 2000);
      halves.add(take(half, 1, CheckpointType.CHECKPOINT));
    }
    var middle = subtasks.open(Backend.VARVE, KeyGroupRange.of(3, 4), halves);

    assertThat(Subtasks.storeOf(middle).stats().userBytesWritten()).isLessThan(100);
    assertThat(
            middle
                .getKeys("value", VoidNamespace.INSTANCE)
                .map(key -> KeyGroupRangeAssignment.assignToKeyGroup(key, GROUPS)))
        .hasSize(
            (int)
                LongStream.range(0, 2000)
                    .filter(key ->
                        middle
                            .getKeyGroupRange()
                            .contains(KeyGroupRangeAssignment.assignToKeyGroup(key, GROUPS)))
                    .count())
        .containsOnly(3, 4);
  }

  @Test
  void aCheckpointThatFailsOrIsCancelledLeavesNoFile() throws Exception {
    var backend = subtasks.open(Backend.VARVE);
    put(backend, 0, 100);
    begin(backend, 1, CheckpointType.CHECKPOINT).cancel(true);
    RunnableFuture<?> failing = begin(backend, 2, CheckpointType.CHECKPOINT);
    Files.delete(
        filesIn(subtasks.folder).stream()
            .filter(it -> it.toString().matches(".*/checkpoint-.*manifest"))
            .findAny()
            .orElseThrow());
    assertThatThrownBy(() -> FutureUtils.runIfNotDoneAndGet(failing))
        .hasMessageContaining("manifest");

    assertThat(filesIn(folder)).isEmpty();
    assertThat(filesIn(subtasks.folder)).noneMatch(it -> it.toString().contains("checkpoint-"));
    assertThat(keysIn(take(backend, 3, CheckpointType.CHECKPOINT))).hasSize(100);
  }

  @Test
  void aCheckpointThatIsNotIncrementalSharesNothing() throws Exception {
    subtasks.config.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, false);
    var backend = subtasks.open(Backend.VARVE);
    put(backend, 0, 100);
    complete(backend, 1, take(backend, 1, CheckpointType.CHECKPOINT)).discardState();
    KeyedStateHandle second = take(backend, 2, CheckpointType.CHECKPOINT);
    assertThat(((IncrementalKeyedStateHandle) second).getSharedStateHandles()).isEmpty();
    assertThat(keysIn(second)).hasSize(100);
  }

  @Test
  void neitherBackendTakesTheOthersCheckpoint() throws Exception {
    var rocks = subtasks.open(Backend.ROCKSDB);
    var varve = subtasks.open(Backend.VARVE);
    put(rocks, 0, 1);
    put(varve, 0, 1);
    assertThatThrownBy(() -> keysIn(take(rocks, 1, CheckpointType.CHECKPOINT)))
        .hasMessageContaining("canonical format");
    assertThatThrownBy(
            () -> subtasks.open(Backend.ROCKSDB, take(varve, 1, CheckpointType.CHECKPOINT)))
        .rootCause()
        .hasMessageContaining("Incompatible version");
  }

  private static void put(CheckpointableKeyedStateBackend<Long> backend, long from, long to)
      throws Exception {
    SplittableRandom random = new SplittableRandom(from);
    for (long key = from; key < to; key++) {
      if (backend
          .getKeyGroupRange()
          .contains(KeyGroupRangeAssignment.assignToKeyGroup(key, GROUPS))) {
        byte[] value = new byte[1024];
        random.nextBytes(value);
        backend.setCurrentKey(key);
        Subtasks.state(backend, VALUE).update(value);
      }
    }
  }

  private RunnableFuture<SnapshotResult<KeyedStateHandle>> begin(
      CheckpointableKeyedStateBackend<Long> backend, long id, SnapshotType type) throws Exception {
    var remote = new org.apache.flink.core.fs.Path(folder.resolve("remote").toUri());
    return backend.snapshot(
        id,
        0,
        new FsCheckpointStreamFactory(remote.getFileSystem(), remote, remote, 0, 4096),
        new CheckpointOptions(type, CheckpointStorageLocationReference.getDefault()));
  }

  private KeyedStateHandle take(
      CheckpointableKeyedStateBackend<Long> backend, long id, SnapshotType type) throws Exception {
    return FutureUtils.runIfNotDoneAndGet(begin(backend, id, type)).getJobManagerOwnedSnapshot();
  }

  private KeyedStateHandle complete(
      CheckpointableKeyedStateBackend<Long> backend, long id, KeyedStateHandle handle)
      throws Exception {
    handle.registerSharedStates(registry, id);
    ((CheckpointListener) backend).notifyCheckpointComplete(id);
    return handle;
  }

  private List<Long> keysIn(KeyedStateHandle handle) throws Exception {
    var restored = subtasks.open(Backend.VARVE, handle);
    List<Long> keys = restored.getKeys("value", VoidNamespace.INSTANCE).toList();
    subtasks.dispose(restored);
    return keys;
  }

  private static List<Path> filesIn(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }
}

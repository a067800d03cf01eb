package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.Checkpoint;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SnapshotType.SharingFilesStrategy;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointStreamWithResultProvider;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.DirectoryStateHandle;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalLocalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.LocalSnapshotDirectoryProvider;
import org.apache.flink.runtime.state.SnapshotDirectory;
import org.apache.flink.runtime.state.SnapshotResources;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.SnapshotStrategy;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes checkpoints and native savepoints. The task waits while the store flushes and links its
 * files into a folder. Another thread then uploads those that Flink does not have yet.
 */
final class Checkpointer<K> implements SnapshotStrategy<KeyedStateHandle, Checkpointer.Linked<K>> {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);

  /** The lock, and space for a full disk. A restored store makes its own. */
  private static final Pattern NEEDLESS = Pattern.compile("varve\\.(lock|reserve.*)");

  /** The store as it was. Releasing it deletes the folder, unless local recovery has taken it. */
  record Linked<K>(SnapshotDirectory directory, Checkpoint files, Metadata<K> metadata)
      implements SnapshotResources {
    @Override
    public void release() {
      try {
        directory.cleanup();
      } catch (IOException e) {
        LOG.warn("Could not delete {}", directory.getDirectory(), e);
      }
    }
  }

  final Uploads uploads;

  private final TaskStore task;
  private final StateTables<K> tables;
  private final KeyGroupRange groups;
  private final UUID backendId;
  private final boolean isIncremental;

  /** Null unless Flink keeps local copies. */
  private final @Nullable LocalSnapshotDirectoryProvider localDirectories;

  /**
   * @param base the checkpoint whose files the store still has under their names, if there is one
   */
  Checkpointer(
      KeyedStateBackendParameters<K> parameters,
      TaskStore task,
      StateTables<K> tables,
      @Nullable IncrementalKeyedStateHandle base,
      boolean isIncremental) {
    this.task = task;
    this.tables = tables;
    this.isIncremental = isIncremental;
    groups = parameters.getKeyGroupRange();
    backendId = base == null ? UUID.randomUUID() : base.getBackendIdentifier();
    uploads = new Uploads(base == null ? List.of() : base.getSharedStateHandles());
    LocalRecoveryConfig local =
        parameters.getEnv().getTaskStateManager().createLocalRecoveryConfig();
    localDirectories =
        local.isLocalBackupEnabled() ? local.getLocalStateDirectoryProvider().orElseThrow() : null;
  }

  @Override
  public Linked<K> syncPrepareResources(long checkpointId) throws IOException {
    tables.stopWaitingForTtl();
    Metadata<K> metadata = Metadata.of(tables, task.clock.instant().toEpochMilli());
    SnapshotDirectory directory =
        localDirectories == null
            ? SnapshotDirectory.temporary(task.scratch("checkpoint-" + UUID.randomUUID()).toFile())
            : SnapshotDirectory.permanent(
                localDirectories
                    .subtaskSpecificCheckpointDirectory(checkpointId)
                    .toPath()
                    .resolve("varve-" + UUID.randomUUID()));
    return new Linked<>(directory, task.store().checkpoint(directory.getDirectory()), metadata);
  }

  /** It decides what to upload on the task's thread, and so in the order of the checkpoints. */
  @Override
  public SnapshotResultSupplier<KeyedStateHandle> asyncSnapshot(
      Linked<K> linked,
      long checkpointId,
      long timestamp,
      CheckpointStreamFactory streams,
      CheckpointOptions options) {
    if (linked.metadata.lifetimes().isEmpty()) {
      return _ -> SnapshotResult.empty();
    }
    SharingFilesStrategy sharing =
        isIncremental
            ? options.getCheckpointType().getSharingFilesStrategy()
            : SharingFilesStrategy.NO_SHARING;
    List<Path> shared =
        sharing == SharingFilesStrategy.NO_SHARING ? List.of() : linked.files.immutableFiles();
    Map<String, StreamStateHandle> reused =
        sharing == SharingFilesStrategy.NO_SHARING
            ? Map.of()
            : uploads.begin(
                checkpointId,
                shared.stream().map(Checkpointer::nameOf).toList(),
                file ->
                    sharing == SharingFilesStrategy.FORWARD_BACKWARD
                        && streams.couldReuseStateHandle(file));
    return cancellation -> {
      Queue<StateObject> arrived = new ConcurrentLinkedQueue<>();
      try {
        return upload(linked, checkpointId, streams, shared, reused, cancellation, arrived);
      } catch (Exception | Error e) {
        arrived.forEach(StateUtil::discardStateObjectQuietly);
        throw e;
      }
    };
  }

  private SnapshotResult<KeyedStateHandle> upload(
      Linked<K> linked,
      long checkpointId,
      CheckpointStreamFactory streams,
      List<Path> shared,
      Map<String, StreamStateHandle> reused,
      CloseableRegistry cancellation,
      Queue<StateObject> arrived)
      throws Exception {
    SnapshotResult<StreamStateHandle> metadata =
        write(linked.metadata, checkpointId, streams, cancellation);
    arrived.add(metadata);
    Transfers transfers = new Transfers(cancellation);
    List<Path> fresh = shared.stream().filter(file -> !reused.containsKey(nameOf(file))).toList();
    List<HandleAndLocalPath> sharedFiles =
        new ArrayList<>(transfers.upload(fresh, streams, CheckpointedStateScope.SHARED, arrived));
    reused.forEach((name, file) -> sharedFiles.add(HandleAndLocalPath.of(file, name)));
    List<HandleAndLocalPath> ownFiles =
        transfers.upload(
            ownFilesOf(linked.files, shared), streams, CheckpointedStateScope.EXCLUSIVE, arrived);

    KeyedStateHandle remote =
        new IncrementalRemoteKeyedStateHandle(
            backendId,
            groups,
            checkpointId,
            sharedFiles,
            ownFiles,
            requireNonNull(metadata.getJobManagerOwnedSnapshot()),
            arrived.stream().mapToLong(StateObject::getStateSize).sum());
    streams.reusePreviousStateHandle(reused.values());
    uploads.uploaded(checkpointId, sharedFiles);
    StreamStateHandle localMetadata = metadata.getTaskLocalSnapshot();
    DirectoryStateHandle local =
        localMetadata == null ? null : linked.directory.completeSnapshotAndGetHandle();
    return local == null || localMetadata == null
        ? SnapshotResult.of(remote)
        : SnapshotResult.withLocalState(
            remote,
            new IncrementalLocalKeyedStateHandle(
                backendId, checkpointId, local, groups, localMetadata, sharedFiles));
  }

  private SnapshotResult<StreamStateHandle> write(
      Metadata<K> metadata,
      long checkpointId,
      CheckpointStreamFactory streams,
      CloseableRegistry cancellation)
      throws IOException {
    CheckpointedStateScope scope = CheckpointedStateScope.EXCLUSIVE;
    try (CheckpointStreamWithResultProvider out =
            localDirectories == null
                ? CheckpointStreamWithResultProvider.createSimpleStream(scope, streams)
                : CheckpointStreamWithResultProvider.createDuplicatingStream(
                    checkpointId, scope, streams, localDirectories);
        Closeable _ = cancellation.registerCloseableTemporarily(out)) {
      metadata.write(out.getCheckpointOutputStream());
      return out.closeAndFinalizeCheckpointStreamResult();
    }
  }

  private static List<Path> ownFilesOf(Checkpoint checkpoint, List<Path> shared) {
    Set<Path> excluded = Set.copyOf(shared);
    return checkpoint.files().stream()
        .filter(file -> !excluded.contains(file) && !NEEDLESS.matcher(nameOf(file)).matches())
        .toList();
  }

  private static String nameOf(Path file) {
    return file.getFileName().toString();
  }
}

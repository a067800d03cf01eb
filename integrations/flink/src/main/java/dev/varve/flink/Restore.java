package dev.varve.flink;

import dev.varve.Range;
import dev.varve.Store;
import dev.varve.options.KeyspaceOptions;
import java.io.Closeable;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalLocalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.restore.FullSnapshotRestoreOperation;
import org.apache.flink.runtime.state.restore.KeyGroup;
import org.apache.flink.runtime.state.restore.KeyGroupEntry;
import org.apache.flink.runtime.state.restore.SavepointRestoreResult;
import org.apache.flink.runtime.state.restore.ThrowingIterator;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** Opens a subtask's store: empty, from checkpoints, or from a canonical savepoint. */
final class Restore<K> {
  private final KeyedStateBackendParameters<K> parameters;
  private final TaskStore task;
  private final KeyspaceOptions options;
  private final List<KeyedStateHandle> handles;
  private final StateSerializerProvider<K> keys;
  private final ClassLoader classLoader;

  Restore(KeyedStateBackendParameters<K> parameters, TaskStore task, Settings settings) {
    this.parameters = parameters;
    this.task = task;
    options = KeyspaceOptions.parse(settings.keyspaceOptions());
    handles = parameters.getStateHandles().stream().filter(Objects::nonNull).toList();
    keys = StateSerializerProvider.fromNewRegisteredSerializer(parameters.getKeySerializer());
    classLoader = parameters.getEnv().getUserCodeClassLoader().asClassLoader();
  }

  StateTables<K> run() throws Exception {
    return handles.isEmpty() || !(handles.getFirst() instanceof IncrementalKeyedStateHandle)
        ? fromSavepoint()
        : fromCheckpoints();
  }

  /** The checkpoint that the next one can build on. After a rescale there is none. */
  @Nullable IncrementalKeyedStateHandle base() {
    return handles.size() == 1
            && handles.getFirst() instanceof IncrementalKeyedStateHandle only
            && only.getKeyGroupRange().equals(parameters.getKeyGroupRange())
        ? only
        : null;
  }

  private StateTables<K> fromSavepoint() throws Exception {
    StateTables<K> tables = null;
    try (ThrowingIterator<SavepointRestoreResult> parts =
        new FullSnapshotRestoreOperation<>(
                parameters.getKeyGroupRange(), classLoader, handles, keys)
            .restore()) {
      while (parts.hasNext()) {
        SavepointRestoreResult part = parts.next();
        try (ThrowingIterator<KeyGroup> groups = part.getRestoredKeyGroups()) {
          // Only now is it known whether the serializer of the keys had to be reconfigured.
          tables = tables == null ? open() : tables;
          load(part.getStateMetaInfoSnapshots(), groups, tables);
        }
      }
    }
    return tables == null ? open() : tables;
  }

  private void load(
      List<StateMetaInfoSnapshot> states, ThrowingIterator<KeyGroup> groups, StateTables<K> tables)
      throws Exception {
    List<StateTable> byId =
        states.stream().map(it -> tables.restore(it, Lifetime.FOREVER)).toList();
    while (groups.hasNext()) {
      try (ThrowingIterator<KeyGroupEntry> rows = groups.next().getKeyGroupEntries()) {
        while (rows.hasNext()) {
          tables.checkWanted();
          KeyGroupEntry row = rows.next();
          byId.get(row.getKvStateId()).put(row.getKey(), row.getValue());
        }
      }
    }
  }

  private StateTables<K> fromCheckpoints() throws Exception {
    List<IncrementalKeyedStateHandle> checkpoints =
        handles.stream()
            .map(IncrementalKeyedStateHandle.class::cast)
            .sorted(Comparator.comparingInt(it -> it.getKeyGroupRange().getStartKeyGroup()))
            .toList();
    List<Metadata<K>> described = new ArrayList<>();
    for (IncrementalKeyedStateHandle checkpoint : checkpoints) {
      try (InputStream in = checkpoint.getMetaDataStateHandle().openInputStream();
          Closeable _ = parameters.getCancelStreamRegistry().registerCloseableTemporarily(in)) {
        described.add(Metadata.read(in, classLoader));
      }
    }
    TypeSerializerSnapshot<K> recorded =
        described.getFirst().serializers().getKeySerializerSnapshot();
    Migration.requireSameBytes(
        "key",
        keys.setPreviousSerializerSnapshotForRestoredState(recorded),
        recorded,
        parameters.getKeySerializer());
    task.clock.holdAt(described.stream().mapToLong(Metadata::timeMillis).min().orElseThrow());

    assemble(checkpoints);
    StateTables<K> tables = open();
    clip(checkpoints);
    for (Metadata<K> metadata : described) {
      List<StateMetaInfoSnapshot> states = metadata.serializers().getStateMetaInfoSnapshots();
      for (int i = 0; i < states.size(); i++) {
        tables.restore(states.get(i), metadata.lifetimes().get(i));
      }
    }
    tables.releaseClockIfConfirmed();
    return tables;
  }

  /**
   * Links the tables of the checkpoints into one store. The first and the last keep what they have
   * beyond this subtask's key groups, since a range delete removes that with no copy.
   */
  private void assemble(List<IncrementalKeyedStateHandle> checkpoints) throws Exception {
    Path downloads = task.scratch("downloads");
    Map<Store, Range> parts = new HashMap<>();
    try {
      for (int i = 0; i < checkpoints.size(); i++) {
        IncrementalKeyedStateHandle checkpoint = checkpoints.get(i);
        Range range = i == 0 ? Range.all() : Range.from(startOf(checkpoint.getKeyGroupRange()));
        if (i + 1 < checkpoints.size()) {
          range = range.intersect(Range.until(endOf(checkpoint.getKeyGroupRange())));
        }
        parts.put(task.openCheckpoint(fetch(checkpoint, downloads.resolve("" + i))), range);
      }
      // A checkpoint keeps the names of the files, by which the next one knows them.
      var _ =
          parts.size() == 1
              ? parts.keySet().iterator().next().checkpoint(task.directory())
              : Store.combine(parts, task.directory());
    } finally {
      parts.keySet().forEach(Store::close);
      FileUtils.deleteDirectory(downloads.toFile());
    }
  }

  private Path fetch(IncrementalKeyedStateHandle checkpoint, Path directory) throws Exception {
    if (checkpoint instanceof IncrementalLocalKeyedStateHandle local) {
      return local.getDirectoryStateHandle().getDirectory();
    }
    IncrementalRemoteKeyedStateHandle remote = (IncrementalRemoteKeyedStateHandle) checkpoint;
    new Transfers(parameters.getCancelStreamRegistry())
        .download(
            Stream.concat(remote.getSharedState().stream(), remote.getPrivateState().stream())
                .toList(),
            directory);
    return directory;
  }

  private void clip(List<IncrementalKeyedStateHandle> checkpoints) {
    KeyGroupRange own = parameters.getKeyGroupRange();
    Store store = task.store();
    for (String name : store.keyspaceNames()) {
      if (checkpoints.getFirst().getKeyGroupRange().getStartKeyGroup() < own.getStartKeyGroup()) {
        store.keyspace(name).deleteRange(Range.until(startOf(own)));
      }
      if (checkpoints.getLast().getKeyGroupRange().getEndKeyGroup() > own.getEndKeyGroup()) {
        store.keyspace(name).deleteRange(Range.from(endOf(own)));
      }
    }
  }

  private StateTables<K> open() {
    task.open();
    return new StateTables<>(task, layout(), options, parameters.getCancelStreamRegistry());
  }

  private KeyLayout<K> layout() {
    return new KeyLayout<>(
        keys.currentSchemaSerializer(),
        CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(
            parameters.getNumberOfKeyGroups()));
  }

  private byte[] startOf(KeyGroupRange groups) {
    return layout().prefixOf(groups.getStartKeyGroup());
  }

  /** A key group leaves the top bit of its prefix clear, so there is room for one more. */
  private byte[] endOf(KeyGroupRange groups) {
    return layout().prefixOf(groups.getEndKeyGroup() + 1);
  }
}

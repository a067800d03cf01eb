package dev.varve.streams;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.internals.UpgradeFromValues;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.AbstractProcessorContext;
import org.apache.kafka.streams.processor.internals.GlobalProcessorContextImpl;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorContextImpl;
import org.apache.kafka.streams.processor.internals.StateManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes it safe to move a store between RocksDB and Varve, in either direction.
 *
 * <p>Only one of them may keep a copy. The other's would grow stale, and resuming from it after the
 * changelog has dropped its tombstones would bring deleted rows back. So Varve deletes RocksDB's
 * copy, and if one appears again, it knows that its own is the stale one.
 *
 * <p>Neither may take the other's offsets from {@code .checkpoint}, a file that Kafka writes for
 * the sake of versions up to 4.2 and hands to whatever store it finds.
 */
record Handover(StateStoreContext task, String name) {
  private static final Logger LOG = LoggerFactory.getLogger(Handover.class);

  /** Without one, each copy has rows of its own, and both are left alone. */
  boolean hasChangelog() {
    return changelog() != null;
  }

  Path ownFolder() {
    return taskFolder().resolve("varve").resolve(name);
  }

  boolean hasRocksDbCopy() {
    return !rocksDbFolders().isEmpty();
  }

  /** Moves each folder aside first, since RocksDB would trust what a crash left of it. */
  void deleteRocksDbCopy() {
    Path aside = ownFolder().resolve("rocksdb");
    try {
      Utils.delete(aside.toFile());
      for (Path folder : rocksDbFolders()) {
        LOG.info("Store {} is now Varve's, and deletes RocksDB's copy in {}", name, folder);
        Utils.atomicMoveWithFallback(folder, aside, false);
        Utils.flushDir(folder.getParent());
        Utils.delete(aside.toFile());
      }
    } catch (IOException e) {
      throw new ProcessorStateException("Store " + name + " cannot delete RocksDB's copy", e);
    }
  }

  /** While there is one, the offsets that Kafka commits come from it. */
  boolean hasCheckpointFile() {
    return Files.exists(taskFolder().resolve(".checkpoint"));
  }

  /**
   * Has Kafka write this store's offsets as unknown, if it is about to write the file. Kafka offers
   * a store no way to say so, and a global store's context does not even show its manager.
   */
  void withholdOffsets() {
    Object upgradeFrom = task.appConfigs().get(StreamsConfig.UPGRADE_FROM_CONFIG);
    // At its start an instance opens each store only to learn its offsets, and writes no file.
    boolean runsTask =
        task instanceof ProcessorContextImpl || task instanceof GlobalProcessorContextImpl;
    if (upgradeFrom == null
        || !runsTask
        || !hasChangelog()
        || UpgradeFromValues.fromString(upgradeFrom.toString())
                .compareTo(UpgradeFromValues.UPGRADE_FROM_42)
            > 0) {
      return;
    }
    StateManager manager;
    try {
      Method getter = AbstractProcessorContext.class.getDeclaredMethod("stateManager");
      getter.setAccessible(true);
      manager = (StateManager) getter.invoke(task);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of Kafka Streams is not supported", e);
    }
    Map<TopicPartition, @Nullable Long> unknown = new HashMap<>();
    for (TopicPartition partition : manager.changelogOffsets().keySet()) {
      if (partition.topic().equals(changelog())) {
        unknown.put(partition, null);
      }
    }
    manager.updateChangelogOffsets(unknown);
  }

  private @Nullable String changelog() {
    return task instanceof InternalProcessorContext<?, ?> internal
        ? internal.changelogFor(name)
        : null;
  }

  /** A key-value store is one database, and any other a folder of them, one for each segment. */
  private List<Path> rocksDbFolders() {
    List<Path> folders = new ArrayList<>();
    Path database = taskFolder().resolve("rocksdb").resolve(name);
    if (Files.exists(database.resolve("CURRENT"))) {
      folders.add(database);
    }
    String[] segments = taskFolder().resolve(name).toFile().list();
    if (segments != null
        && segments.length > 0
        && Stream.of(segments).allMatch(it -> it.matches(Pattern.quote(name) + "[-.:]\\d+"))) {
      folders.add(taskFolder().resolve(name));
    }
    return folders;
  }

  private Path taskFolder() {
    return task.stateDir().toPath();
  }
}

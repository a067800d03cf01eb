package dev.varve.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.runtime.checkpoint.filemerging.FileMergingSnapshotManager;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.PlaceholderStreamStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.jspecify.annotations.Nullable;

/**
 * Knows which files a checkpoint may refer to without uploading them.
 *
 * <p>Only those of the last completed checkpoint are sure to be there. Even they may go if a later
 * one has uploaded them again: when that completes, Flink deletes the first copies. Thread-safe.
 */
final class Uploads {
  private static final class Pending {
    final Set<String> reused;
    @Nullable Map<String, StreamStateHandle> files;

    Pending(Set<String> reused) {
      this.reused = reused;
    }
  }

  private final NavigableMap<Long, Pending> pending = new TreeMap<>();
  private Map<String, StreamStateHandle> confirmed;

  /** Starts from the shared files of the checkpoint that was restored. */
  Uploads(List<HandleAndLocalPath> restored) {
    confirmed = byName(restored);
  }

  /** Returns stand-ins for those of a new checkpoint's files that need no upload. */
  synchronized Map<String, StreamStateHandle> begin(
      long checkpointId, List<String> names, Predicate<StreamStateHandle> mayReuse) {
    Map<String, StreamStateHandle> reused = new HashMap<>();
    for (String name : names) {
      StreamStateHandle known = confirmed.get(name);
      if (known != null && pending.values().stream().allMatch(it -> it.reused.contains(name))) {
        StreamStateHandle standIn =
            new PlaceholderStreamStateHandle(
                known.getStreamStateHandleID(),
                known.getStateSize(),
                FileMergingSnapshotManager.isFileMergingHandle(known));
        if (mayReuse.test(standIn)) {
          reused.put(name, standIn);
        }
      }
    }
    pending.put(checkpointId, new Pending(reused.keySet()));
    return reused;
  }

  synchronized void uploaded(long checkpointId, List<HandleAndLocalPath> files) {
    Pending checkpoint = pending.get(checkpointId);
    if (checkpoint != null) {
      checkpoint.files = byName(files);
    }
  }

  /** A savepoint is announced too, and so is a checkpoint that a later one has overtaken. */
  synchronized void completed(long checkpointId) {
    Pending checkpoint = pending.get(checkpointId);
    if (checkpoint != null && checkpoint.files != null) {
      confirmed = checkpoint.files;
      pending.headMap(checkpointId, true).clear();
    }
  }

  synchronized void aborted(long checkpointId) {
    pending.remove(checkpointId);
  }

  private static Map<String, StreamStateHandle> byName(List<HandleAndLocalPath> files) {
    return files.stream()
        .collect(Collectors.toMap(HandleAndLocalPath::getLocalPath, HandleAndLocalPath::getHandle));
  }
}

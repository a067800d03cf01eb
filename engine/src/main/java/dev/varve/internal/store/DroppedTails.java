package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.write.LogReplay;
import dev.varve.io.FileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reports what an open could not replay, and keeps the logs in which salvage can find more. */
final class DroppedTails {
  private final TableContext files;
  private final Events events;
  private final StoreDirectory directory;
  private final boolean isReadOnly;

  /** The logs to keep, each with the name to keep it under. */
  private final Map<Path, Path> kept = new LinkedHashMap<>();

  DroppedTails(TableContext files, Events events, boolean isReadOnly) {
    this.isReadOnly = isReadOnly;
    this.files = files;
    this.events = events;
    this.directory = files.directory();
  }

  /**
   * Reports a torn end of the manifest. Call it before {@link #reportLogs}, which adds to the same
   * counter.
   */
  void reportManifest() {
    long bytes = files.counters().droppedTailBytes.sum();
    if (bytes > 0) {
      events.failed(
          "Dropped the end of the manifest",
          new StoreException(
              "the last " + bytes + " bytes of " + directory.manifest() + " are not sound"));
    }
  }

  /** Reports the tails of a replay that got as far as {@code lastSequence}. */
  void reportLogs(List<LogReplay.DroppedTail> tails, long lastSequence) {
    for (LogReplay.DroppedTail tail : tails) {
      Path log = directory.file(Numbered.LOG, tail.log());
      String problem = tail.bytes() + " bytes cannot be replayed";
      if (tail.records() > 0) {
        Path keptAs =
            directory.file(directory.names().marked(Numbered.DROPPED, tail.log(), lastSequence));
        kept.put(log, keptAs);
        problem +=
            ", with %d sound records that salvage can take from %s"
                .formatted(tail.records(), isReadOnly ? log : keptAs);
      }
      files.counters().droppedTailBytes.add(tail.bytes());
      events.failed(
          "Dropped the end of a log", new CorruptionException(log, tail.offset(), problem));
    }
  }

  /**
   * Links the damaged logs under the names that keep them for salvage. This comes before the
   * manifest's commit, so that a crash after it cannot lose them. It needs space only where the
   * file system has no hard links.
   */
  void linkLogs() {
    kept.entrySet().removeIf(log -> tryLink(log.getKey(), log.getValue()));
  }

  /** After the commit, renames the logs that could be neither linked nor copied. */
  void renameOtherLogs() {
    try {
      for (Path log : List.copyOf(kept.keySet())) {
        // An attempt that failed may have renamed it all the same.
        if (directory.fileSystem().kind(log) != FileSystem.Kind.MISSING) {
          directory.fileSystem().rename(log, requireNonNull(kept.get(log)));
        }
        directory.sync();
        kept.remove(log);
      }
    } catch (IOException e) {
      throw Failures.of("Could not keep a damaged log", e);
    }
  }

  private boolean tryLink(Path log, Path keptAs) {
    try {
      directory.discard(keptAs); // An earlier open may have left an incomplete copy.
      FileCopies.linkOrCopy(directory, log, directory, keptAs, files.pool());
      return true;
    } catch (IOException e) {
      return false; // A rename needs no space, and replaces whatever an attempt has left.
    }
  }
}

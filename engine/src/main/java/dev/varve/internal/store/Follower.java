package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.HeldFiles;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.PastViews;
import dev.varve.internal.state.RecordedOptions;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogReplay;
import dev.varve.io.FileSystem;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Brings a read-only store up to date with its files. It takes none of the writer's locks and
 * changes no file.
 *
 * <p>It reads the manifest, holds open every file and log that the manifest names, and replays the
 * logs from where it last stopped. If the writer has already deleted one of them, it reads further
 * in the manifest and tries again. The result is a prefix of the writer's commits that includes all
 * those made before the call.
 *
 * <p>A refresh visits every table if the manifest has changed, and replays the active log from its
 * start after a flush.
 */
@SuppressWarnings({"GuardedBy", "ReferenceEquality"}) // The checker knows only the JDK's locks.
public final class Follower {
  private final Engine engine;
  private final StoreDirectory directory;
  private final HeldFiles held;
  private final PastViews pastViews;
  private final ManifestTail manifest;

  /** The logs that are held, and the other files that no view has had yet. */
  @GuardedBy("engine.writeLock")
  private final Set<FileName> loose = new LinkedHashSet<>();

  /** The replayed logs of the current view. */
  private volatile @Nullable LogReplica replica;

  /** Whether the replica's memtable has writes from a failed refresh, and so must be rebuilt. */
  @GuardedBy("engine.writeLock")
  private boolean isTorn;

  /** How much of each log the current view has. */
  @GuardedBy("engine.writeLock")
  private NavigableMap<Long, Long> logEnds = new TreeMap<>();

  Follower(Engine engine, HeldFiles held, ManifestTail manifest, PastViews pastViews) {
    this.engine = engine;
    this.directory = engine.tables.directory();
    this.held = held;
    this.manifest = manifest;
    this.pastViews = pastViews;
  }

  /** After a failure the store is where it was. */
  public void refresh() {
    engine.writeLock.run(() -> {
      try {
        catchUp();
      } catch (IOException e) {
        throw Failures.of("Could not read the store in " + directory.path(), e);
      } finally {
        releaseLoose();
      }
    });
    pastViews.sweep();
    engine.views.reclaim();
  }

  ManifestTail forkManifest() {
    return manifest.fork();
  }

  long logBytes() {
    LogReplica current = replica;
    return current == null ? 0 : current.batchBytes();
  }

  /**
   * How much of each log is in the view. The caller holds the write lock, so those logs stay held.
   */
  NavigableMap<Long, Long> logEnds() {
    return logEnds;
  }

  /** Checks the manifest and the logs on the device, as they are now. */
  void verify() {
    engine.writeLock.run(() -> {
      try {
        ManifestTail onDevice = new ManifestTail(directory, engine.tables.pool());
        Version version = onDevice.read(RecordReader.Reads.UNCACHED);
        if (onDevice.reader().isBehind(manifest.reader())) {
          throw new CorruptionException(directory.manifest(), 0, "an edit has been lost");
        }
        if (version.equals(engine.views.current().version())) {
          Set<FileName> present = new HashSet<>(directory.ownFiles());
          Optional<Path> missing = ListedFiles.firstMissing(directory, version, present::contains);
          if (missing.isPresent() && onDevice.read() == version) {
            throw new CorruptionException(missing.get(), 0, "the file is missing");
          }
        }
        var _ = judgeLogs(onDevice, version, RecordReader.Reads.UNCACHED);
      } catch (IOException e) {
        throw Failures.of("Could not verify " + directory.path(), e);
      }
    });
  }

  private void catchUp() throws IOException {
    LogReplica published = replica;
    LogReplica next = isTorn ? null : published;
    isTorn = true;
    try {
      LiveVersion tables = engine.views.current().tables();
      for (Version version = manifest.read(); ; ) {
        boolean isNew = published == null || version != tables.version();
        FileName missing = isNew ? holdFiles(version, tables) : null;
        long lastLog = holdLogs(version);
        if (missing == null && lastLog >= version.flushed().firstLog()) {
          tables = version == tables.version() ? tables : tables.next(version);
          if (next == null || !next.serves(version)) {
            closeUnlessPublished(next);
            next =
                new LogReplica(
                    engine.tables,
                    engine.views.current().active().next(version.flushed()),
                    version);
          }
          boolean isWhole = next.readOn(tables, lastLog);
          if (published == null || !isWhole || next.fallsShortOf(version)) {
            judge(version, next, isWhole);
          }
          publish(tables, next);
          return;
        }
        Version later = manifest.read();
        if (later == version) {
          Path file =
              missing != null
                  ? directory.file(missing)
                  : directory.file(Numbered.LOG, version.flushed().firstLog());
          throw new CorruptionException(file, 0, "the file is missing");
        }
        version = later;
      }
    } finally {
      closeUnlessPublished(next);
    }
  }

  /** Holds the tables and blob files. Returns one that is missing, if any is. */
  private @Nullable FileName holdFiles(Version version, LiveVersion known) throws IOException {
    requireSameHistory(version, known.version());
    manifest.nameFiles(version);
    Recovery.requireCodecs(version);
    FileName missing = null;
    for (FileName name : ListedFiles.of(directory, version).toList()) {
      if (!known.contains(name.number()) && loose.add(name)) {
        held.addOwner(name);
      }
      missing = held.hold(name, /* grows= */ false) || missing != null ? missing : name;
    }
    return missing;
  }

  /** Returns the last log of a version, or a number below its first if that is gone. */
  private long holdLogs(Version version) throws IOException {
    long first = version.flushed().firstLog();
    if (first == Version.NO_LOG) {
      return first;
    }
    long log = first;
    for (; held.hold(directory.nameOf(Numbered.LOG, log), /* grows= */ true); log++) {
      loose.add(directory.nameOf(Numbered.LOG, log));
    }
    // Logs are deleted in order, so if the first still exists, the loop above has missed none.
    return directory.fileSystem().kind(directory.file(Numbered.LOG, first))
            == FileSystem.Kind.MISSING
        ? first - 1
        : log - 1;
  }

  /** Throws if the logs are damaged, and at the open reports their tails. */
  private void judge(Version version, LogReplica read, boolean isWhole) throws IOException {
    List<LogReplay.DroppedTail> tails = judgeLogs(manifest, version, RecordReader.Reads.CACHED);
    if (!isWhole && manifest.read() == version) {
      throw new CorruptionException(
          directory.file(Numbered.LOG, read.ends().lastKey()),
          read.ends().lastEntry().getValue(),
          "a write does not fit the manifest");
    }
    if (replica == null) {
      DroppedTails dropped = new DroppedTails(engine.tables, engine.events, /* isReadOnly= */ true);
      dropped.reportManifest();
      dropped.reportLogs(tails, read.sequence());
    }
  }

  /**
   * Checks the logs for damage. A failure is ignored if the writer has flushed meanwhile, since it
   * may have deleted those logs.
   */
  private List<LogReplay.DroppedTail> judgeLogs(
      ManifestTail source, Version version, RecordReader.Reads reads) throws IOException {
    try {
      return new LogReplay(directory, engine.tables.pool(), version, reads).replay(_ -> {});
    } catch (CorruptionException | NoSuchFileException e) {
      if (source.read().flushed().equals(version.flushed())) {
        throw e;
      }
      return List.of();
    }
  }

  private void publish(LiveVersion tables, LogReplica next) {
    Version before = engine.views.current().version();
    tables
        .version()
        .keyspaces()
        .compareWith(
            before.keyspaces(),
            (id, old, now) -> {
              if (old != null
                  && now != null
                  && !(now.options().equals(old.options()) && now.merger().equals(old.merger()))) {
                requireNonNull(tables.keyspace((int) id))
                    .configure(RecordedOptions.inEffect(engine.options, now));
              }
            });
    if (next != replica) {
      tables.keyspaces().forEach(keyspace -> keyspace.gaps().clear());
    }
    NavigableMap<Long, Long> ends = new TreeMap<>(next.ends());
    engine.time.follow(tables.version().time());
    pastViews.advance(tables, next.memtable, next.sequence());
    replica = next;
    logEnds = ends;
    isTorn = false;
    engine.memory.setActive(next.memtable.heldBytes());
  }

  private void closeUnlessPublished(@Nullable LogReplica unused) {
    if (unused != null && unused != replica && unused.memtable != engine.views.current().active()) {
      unused.memtable.close();
    }
  }

  /**
   * Releases the files that were held for a view that never came. Views release their own files.
   */
  private void releaseLoose() {
    LiveVersion live = engine.views.current().tables();
    loose.removeIf(name -> {
      boolean isLog = name.type() == Numbered.LOG;
      boolean isUsed = isLog ? logEnds.containsKey(name.number()) : live.contains(name.number());
      if (isLog && !isUsed) {
        held.release(directory.file(name));
      } else if (!isUsed) {
        directory.discard(directory.file(name));
      }
      return !isLog || !isUsed;
    });
  }

  /**
   * Throws if the directory now holds another store, or a diverged copy of this one. Handles and
   * cached blocks refer to keyspaces and files by number, and the numbers would mean other things.
   */
  private void requireSameHistory(Version version, Version known) {
    boolean isSame = version.identity().storeId() == known.identity().storeId();
    for (KeyspaceInfo keyspace : version.keyspaces().values()) {
      KeyspaceInfo old = known.keyspaces().get(keyspace.id());
      isSame &= old == null || old == keyspace || old.name().equals(keyspace.name());
    }
    Map<Long, Long> salts = new HashMap<>();
    known.tables().forEach(table -> salts.put(table.number(), table.salt()));
    if (!isSame
        || version
            .tables()
            .anyMatch(table -> salts.getOrDefault(table.number(), table.salt()) != table.salt())) {
      throw new StoreException(
          directory.path() + " now holds another store, or another history of it. Open it again");
    }
  }
}

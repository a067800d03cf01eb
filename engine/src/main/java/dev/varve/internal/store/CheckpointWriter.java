package dev.varve.internal.store;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.Views;
import dev.varve.internal.version.BlobInfo;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.version.Reserve;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogManager;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Links or copies a store's tables into a new directory, and commits them with a manifest. */
public final class CheckpointWriter {
  /** The files of a checkpoint: the tables and blob files, and the rest with the manifest last. */
  public record Listing(List<Path> tables, List<Path> others) {}

  private final StoreDirectory source;
  private final PagePool pool;
  private final Views views;
  private final Snapshots snapshots;
  private final Lifecycle lifecycle;

  private final StoreDirectory target;
  private final List<Path> tables = new ArrayList<>();
  private final List<Path> others = new ArrayList<>();

  /** For one checkpoint. */
  public CheckpointWriter(
      StoreDirectory source,
      PagePool pool,
      Views views,
      Snapshots snapshots,
      Lifecycle lifecycle,
      Path directory) {
    this.source = source;
    this.pool = pool;
    this.views = views;
    this.snapshots = snapshots;
    this.lifecycle = lifecycle;

    this.target = source.other(directory);
  }

  /** Copies the store as of this call or later. A read-only store has no log manager. */
  public Listing write(@Nullable LogManager logManager) {
    boolean created = false;
    try {
      created = claim();
      try (RetainedTables retained = retainFlushed(logManager)) {
        copyStore(retained.live().version(), logManager == null);
      }
      return new Listing(List.copyOf(tables), List.copyOf(others));
    } catch (IOException e) {
      undo(created);
      throw Failures.of("Could not make a checkpoint in " + target.path(), e);
    } catch (RuntimeException | Error e) {
      undo(created);
      throw e;
    } finally {
      Failures.closeQuietly(target);
    }
  }

  /**
   * Takes the directory by making its lock file, which read-only opens need too. Returns whether
   * the directory is new.
   */
  private boolean claim() throws IOException {
    boolean created = target.createEmpty();
    try {
      Failures.closeQuietly(target.fileSystem().open(target.lockFile(), FileSystem.Mode.CREATE));
    } catch (FileAlreadyExistsException raced) {
      throw raced;
    } catch (IOException e) {
      others.add(target.lockFile());
      undo(created);
      throw e;
    }
    others.add(target.lockFile());
    return created;
  }

  private RetainedTables retainFlushed(@Nullable LogManager logManager) {
    // On a full disk, a later range delete could otherwise remove tables ahead of its own flush.
    try (ReadPoint _ = snapshots.now("checkpoint")) {
      if (logManager != null) {
        logManager.flush();
      }
      return new RetainedTables(views);
    }
  }

  private void copyStore(Version listed, boolean withLogs) throws IOException {
    Version version = listed;
    // A file of version 1 gets its salt into its name here, so that no name recurs.
    ListedFiles.name(target, version);
    for (TableInfo table : version.tables().toList()) {
      share(StoreDirectory.Numbered.TABLE, table.number());
    }
    for (BlobInfo file : version.blobs().toList()) {
      share(StoreDirectory.Numbered.BLOB, file.number());
    }
    if (withLogs) {
      copyLogs(version.flushed().firstLog());
    } else {
      version =
          version.apply(
              Edit.of(new Edit.Flushed(version.flushed().lastSequence(), Version.NO_LOG)));
    }

    target.sync();
    try (ManifestWriter manifest = new ManifestWriter(target, pool, 0)) {
      // A restored copy may first be opened on a disk that has filled up.
      others.addAll(Reserve.filesOf(target));
      manifest.reserveFor(version);
      others.add(target.manifest());
      manifest.replace(version);
    }
  }

  private void share(StoreDirectory.Numbered type, long number) throws IOException {
    lifecycle.checkOpen();
    tables.add(target.file(type, number));
    FileCopies.linkOrCopy(source, source.file(type, number), target, tables.getLast(), pool);
  }

  /** A read-only store cannot flush, but its logs stand still. */
  private void copyLogs(long firstLog) throws IOException {
    for (long number : source.list(StoreDirectory.Numbered.LOG).tailSet(firstLog, true)) {
      others.add(target.file(StoreDirectory.Numbered.LOG, number));
      Path log = source.file(StoreDirectory.Numbered.LOG, number);
      try (OpenFile original = source.fileSystem().open(log, FileSystem.Mode.READ)) {
        FileCopies.copy(original, target, others.getLast(), pool);
      }
    }
  }

  private void undo(boolean createdDirectory) {
    others.reversed().forEach(target::discard);
    tables.forEach(target::discard);
    others.clear();
    if (createdDirectory) {
      target.discard(target.path());
    }
  }
}

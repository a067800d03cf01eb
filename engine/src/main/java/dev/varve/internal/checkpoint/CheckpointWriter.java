package dev.varve.internal.checkpoint;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.manifest.ListedFiles;
import dev.varve.internal.manifest.ManifestWriter;
import dev.varve.internal.manifest.Reserve;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.BlobInfo;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.tree.TableInfo;
import dev.varve.internal.write.WriteHead;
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

  private final StoreState state;
  private final StoreDirectory source;
  private final StoreDirectory target;
  private final List<Path> tables = new ArrayList<>();
  private final List<Path> others = new ArrayList<>();

  private CheckpointWriter(StoreState state, Path directory) {
    this.state = state;
    this.source = state.directory();
    this.target = source.other(directory);
  }

  /** Copies the store as of this call or later. A read-only store has no head. */
  public static Listing write(StoreState state, @Nullable WriteHead head, Path directory) {
    CheckpointWriter writer = new CheckpointWriter(state, directory);
    boolean created = false;
    try {
      created = writer.claim();
      try (RetainedTables retained = retainFlushed(state, head)) {
        writer.copyStore(retained.live().catalog(), head == null);
      }
      return new Listing(List.copyOf(writer.tables), List.copyOf(writer.others));
    } catch (IOException e) {
      writer.undo(created);
      throw Failures.of("Could not make a checkpoint in " + directory, e);
    } catch (RuntimeException | Error e) {
      writer.undo(created);
      throw e;
    } finally {
      Failures.closeQuietly(writer.target);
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

  private static RetainedTables retainFlushed(StoreState state, @Nullable WriteHead head) {
    // On a full disk, a later range delete could otherwise remove tables ahead of its own flush.
    try (ReadPoint _ = state.snapshots().now("checkpoint")) {
      if (head != null) {
        head.flush();
      }
      return new RetainedTables(state.views());
    }
  }

  private void copyStore(Catalog listed, boolean withLogs) throws IOException {
    Catalog catalog = listed;
    // A file of version 1 gets its salt into its name here, so that no name recurs.
    ListedFiles.name(target, catalog);
    for (TableInfo table : catalog.tables().toList()) {
      share(StoreDirectory.Numbered.TABLE, table.number());
    }
    for (BlobInfo file : catalog.blobs().toList()) {
      share(StoreDirectory.Numbered.BLOB, file.number());
    }
    if (withLogs) {
      copyLogs(catalog.flushed().firstLog());
    } else {
      catalog =
          catalog.apply(
              Edit.of(new Edit.Flushed(catalog.flushed().lastSequence(), Catalog.NO_LOG)));
    }

    target.sync();
    try (ManifestWriter manifest = new ManifestWriter(target, state.pool(), 0)) {
      // A restored copy may first be opened on a disk that has filled up.
      others.addAll(Reserve.filesOf(target));
      manifest.reserveFor(catalog);
      others.add(target.manifest());
      manifest.replace(catalog);
    }
  }

  private void share(StoreDirectory.Numbered type, long number) throws IOException {
    state.lifecycle().checkOpen();
    tables.add(target.file(type, number));
    FileCopies.linkOrCopy(
        source, source.file(type, number), target, tables.getLast(), state.pool());
  }

  /** A read-only store cannot flush, but its logs stand still. */
  private void copyLogs(long firstLog) throws IOException {
    for (long number : source.list(StoreDirectory.Numbered.LOG).tailSet(firstLog, true)) {
      others.add(target.file(StoreDirectory.Numbered.LOG, number));
      Path log = source.file(StoreDirectory.Numbered.LOG, number);
      try (OpenFile original = source.fileSystem().open(log, FileSystem.Mode.READ)) {
        FileCopies.copy(original, target, others.getLast(), state.pool());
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

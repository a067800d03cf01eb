package dev.varve.internal.checkpoint;

import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.manifest.ManifestWriter;
import dev.varve.internal.state.RetainedTables;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.table.LiveFile;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.write.WriteHead;
import dev.varve.io.FileSystem;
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
    this.target = new StoreDirectory(source.fileSystem(), directory);
  }

  /** Copies the store as of this call or later. A read-only store has no head. */
  public static Listing write(StoreState state, @Nullable WriteHead head, Path directory) {
    CheckpointWriter writer = new CheckpointWriter(state, directory);
    boolean created = false;
    try {
      created = writer.claim();
      if (head != null) {
        head.flush();
      }
      writer.copyStore(head == null);
      return new Listing(List.copyOf(writer.tables), List.copyOf(writer.others));
    } catch (IOException e) {
      writer.undo(created);
      throw Failures.of("Could not make a checkpoint in " + directory, e);
    } catch (RuntimeException | Error e) {
      writer.undo(created);
      throw e;
    }
  }

  /**
   * Takes the directory by making its lock file, which read-only opens need too. Returns whether
   * the directory is new.
   */
  private boolean claim() throws IOException {
    boolean created = target.createEmpty();
    try {
      Failures.closeQuietly(source.fileSystem().open(target.lockFile(), FileSystem.Mode.CREATE));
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

  private void copyStore(boolean withLogs) throws IOException {
    try (RetainedTables retained = new RetainedTables(state.views())) {
      Catalog catalog = retained.live().catalog();
      for (LiveFile file : retained.live().files()) {
        state.lifecycle().checkOpen();
        tables.add(target.path().resolve(file.path().getFileName()));
        FileCopies.linkOrCopy(source.fileSystem(), file.path(), tables.getLast(), state.pool());
      }
      if (withLogs) {
        copyLogs(catalog.flushed().firstLog());
      } else {
        catalog =
            catalog.apply(
                Edit.of(new Edit.Flushed(catalog.flushed().lastSequence(), Catalog.NO_LOG)));
      }

      target.sync();
      others.add(target.manifest());
      try (ManifestWriter manifest = new ManifestWriter(target, state.pool(), 0)) {
        manifest.replace(catalog);
      }
    }
  }

  /** A read-only store cannot flush, but its logs stand still. */
  private void copyLogs(long firstLog) throws IOException {
    for (long number : source.list(StoreDirectory.Numbered.LOG).tailSet(firstLog, true)) {
      others.add(target.file(StoreDirectory.Numbered.LOG, number));
      FileCopies.copy(
          source.fileSystem(),
          source.file(StoreDirectory.Numbered.LOG, number),
          others.getLast(),
          state.pool());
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

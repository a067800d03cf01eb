package dev.varve.internal.store;

import dev.varve.error.StoreException;
import dev.varve.error.StoreLockedException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.version.Reserve;
import dev.varve.internal.version.Version;
import dev.varve.io.FileSystem;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A store that is being put together in a new directory. Its manifest comes last and commits it.
 * Closing it before that removes all that was written.
 */
public final class StoreCopy implements AutoCloseable {
  /** A marker file that tells a killed restore from a store that has lost its manifest. */
  public static final String RESTORING = "varve.restoring";

  /** The files of the copy: its tables and blob files, and all others with the manifest last. */
  public record Listing(List<Path> tables, List<Path> others) {}

  private final StoreDirectory target;
  private final PagePool pool;
  private final List<Path> tables = new ArrayList<>();
  private final List<Path> others = new ArrayList<>();
  private boolean isDirectoryNew;
  private boolean isCommitted;

  /** For a directory that is not open yet. */
  public StoreCopy(StoreDirectory target, PagePool pool) {
    this.target = target;
    this.pool = pool;
  }

  /** Takes a directory that is missing or empty, by making its lock file. */
  void claim() throws IOException {
    boolean created = target.createEmpty();
    try {
      create(target.lockFile());
    } catch (FileAlreadyExistsException raced) {
      others.clear();
      throw raced;
    } catch (IOException e) {
      isDirectoryNew = created;
      throw e;
    }
    isDirectoryNew = created;
  }

  /** Like {@link #claim}, but also accepts a directory that a killed restore has left. */
  public void claimForRestore() throws IOException {
    Path marker = target.path().resolve(RESTORING);
    // The lock file is removed last, since any later change of the directory would make it again.
    List<Path> claims = List.of(target.lockFile(), marker);
    if (target.fileSystem().kind(target.path()) == FileSystem.Kind.DIRECTORY
        && exists(marker)
        && !exists(target.manifest())) {
      lock();
      if (exists(target.manifest())) {
        throw new StoreException(target.path() + " already exists, and is not an empty directory");
      }
      others.addAll(claims);
      target.numberedFiles().stream()
          .filter(name -> !name.isPlain())
          .map(target::file)
          .forEach(target::discard);
    } else {
      boolean created = target.createEmpty();
      Failures.closeQuietly(target.fileSystem().open(marker, FileSystem.Mode.CREATE));
      isDirectoryNew = created;
      others.addAll(claims);
      target.sync();
      lock();
    }
  }

  /**
   * Call this before adding files. A file of format 1 gets a name with its salt here, so that no
   * name recurs with other content.
   */
  public void nameFiles(Version version) {
    ListedFiles.name(target, version);
  }

  public void write(StoreImage.Piece piece, FileCopies.Source bytes) throws IOException {
    FileCopies.copy(bytes, target, place(piece), pool);
  }

  void link(StoreImage.Piece piece, StoreDirectory source, Path original) throws IOException {
    FileCopies.linkOrCopy(source, original, target, place(piece), pool);
  }

  /** Takes over a table that has been written into the directory. */
  void adopt(long table) {
    tables.add(target.file(StoreDirectory.Numbered.TABLE, table));
  }

  public Listing commit(Version version) throws IOException {
    target.sync();
    try (ManifestWriter manifest = new ManifestWriter(target, pool, 0)) {
      // Write the reserve now, since the disk may be full when the copy is first opened.
      others.addAll(Reserve.filesOf(target));
      manifest.reserveFor(version);
      others.add(target.manifest());
      manifest.replace(version);
    }
    Listing listing = new Listing(List.copyOf(tables), List.copyOf(others));
    isCommitted = true;
    if (others.contains(target.path().resolve(RESTORING))) {
      target.discard(target.path().resolve(RESTORING));
    }
    return listing;
  }

  @Override
  public void close() {
    try {
      if (!isCommitted) {
        // Delete the manifest first, and the lock file and the marker last.
        others.reversed().stream().filter(target.manifest()::equals).forEach(target::discard);
        tables.forEach(target::discard);
        others.reversed().forEach(target::discard);
        if (isDirectoryNew) {
          target.discard(target.path());
        }
      }
    } finally {
      Failures.closeQuietly(target);
    }
  }

  private void lock() throws IOException {
    target.open();
    if (!target.tryLock(/* shared= */ false)) {
      others.clear(); // The files now belong to another restore.
      throw new StoreLockedException(target.path());
    }
  }

  private Path place(StoreImage.Piece piece) {
    Path path = target.file(piece.type(), piece.number());
    (piece.type() == StoreDirectory.Numbered.LOG ? others : tables).add(path);
    return path;
  }

  private void create(Path file) throws IOException {
    others.add(file);
    Failures.closeQuietly(target.fileSystem().open(file, FileSystem.Mode.CREATE));
  }

  private boolean exists(Path file) throws IOException {
    return target.fileSystem().kind(file) != FileSystem.Kind.MISSING;
  }
}

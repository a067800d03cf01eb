package dev.varve.internal.io;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.io.Directory;
import dev.varve.io.DisplacedException;
import dev.varve.io.FileSystem;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Holds a directory's locks, and checks after a sync that reopening the store would find the synced
 * data. The sync alone does not prove that, since it also succeeds on a deleted file.
 *
 * <p>The check costs one stat each of the directory, the lock file, the manifest and the unflushed
 * logs. It also makes short reads from the page cache, because {@code cp} replaces a file's content
 * without changing its identity. The monitor is never held during a sync.
 */
public final class DirectoryGuard implements Closeable {
  /** Throws {@link DisplacedException} if an open file lacks what was written to it. */
  @FunctionalInterface
  public interface ContentCheck {
    void run() throws IOException;
  }

  /**
   * Throws {@link DisplacedException} if a file of the store is gone. Returns how many there are.
   */
  @FunctionalInterface
  public interface Listing {
    int run() throws IOException;
  }

  static final String LOCK = "varve.lock";
  static final String MANIFEST = "varve.manifest";

  final ListingSchedule listings;

  private final Directory directory;
  private final Path path;
  private final FileNames names;

  @GuardedBy("this")
  private @Nullable Closeable lock;

  @GuardedBy("this")
  private @Nullable Object exclusiveLockFile;

  @GuardedBy("this")
  private @Nullable Object manifest;

  @GuardedBy("this")
  private @Nullable Object draft;

  @GuardedBy("this")
  private @Nullable ContentCheck manifestContent;

  @GuardedBy("this")
  private long firstLog;

  @GuardedBy("this")
  private @Nullable Listing listedFiles;

  DirectoryGuard(Directory directory, Path path, FileNames names) {
    this.directory = directory;
    this.path = path;
    this.names = names;
    listings = new ListingSchedule(directory);
  }

  /** The guard behind {@link StoreDirectory#fileSystem}, or null for any other file system. */
  public static @Nullable DirectoryGuard of(FileSystem fileSystem) {
    return fileSystem instanceof BoundFileSystem bound ? bound.guard() : null;
  }

  /**
   * Locks the directory and the lock file. The second lock is for the portable file system, earlier
   * releases and other hosts, which cannot see the first. Returns false if either is held.
   */
  synchronized boolean tryLock(boolean shared) throws IOException {
    if (!directory.tryLockItself(shared)) {
      return false;
    }
    if (shared && directory.identity(LOCK) == null) {
      return true; // This is a copy of a store, made without its lock file.
    }
    lock = directory.tryLock(LOCK, shared);
    if (lock != null && !shared) {
      exclusiveLockFile = identityOf(lockFile());
    }
    return lock != null;
  }

  /** The identity of a file that must exist. */
  public Object identityOf(Path file) throws IOException {
    Object identity = directory.identity(String.valueOf(file.getFileName()));
    if (identity == null) {
      throw new DisplacedException(file, "The file was deleted while in use");
    }
    return identity;
  }

  /** Throws unless a reopen would replay a log, whose identity was taken when it was created. */
  public synchronized void requireLog(Path log, Object identity) throws IOException {
    if (!identity.equals(identityOf(log))) {
      throw replaced(log);
    }
    if (firstLog > 0) {
      long number = requireNonNull(FileName.parse(String.valueOf(log.getFileName()))).number();
      for (long older = firstLog; older < number; older++) {
        identityOf(path.resolve(names.of(StoreDirectory.Numbered.LOG, older).toString()));
      }
      requireManifest();
      requireListedFiles();
    }
  }

  /** Says how to check that the store's tables and blob files are all there. */
  public synchronized void watchListedFiles(Listing check) {
    listedFiles = check;
  }

  /**
   * Throws if a table or blob file is missing. It costs a stat, and a listing of the directory when
   * {@link ListingSchedule} asks for one.
   */
  public synchronized void requireListedFiles() throws IOException {
    if (listedFiles != null) {
      listings.check(listedFiles);
    }
  }

  /** Throws unless the lock and the manifest are this writer's. */
  public synchronized void requireManifest() throws IOException {
    requireLock();
    if (!isOwnManifest(directory.identity(MANIFEST))) {
      throw replaced(path.resolve(MANIFEST));
    }
  }

  /**
   * Notes that a draft is about to be renamed. Later checks accept it as this writer's manifest.
   */
  public synchronized void expectManifest(Path draftFile) throws IOException {
    if (draft != null && draft.equals(directory.identity(MANIFEST))) {
      manifest = draft; // The last rename took effect, although it reported a failure.
    }
    draft = identityOf(draftFile);
  }

  /** The draft has been renamed. Some file systems give it another identity then. */
  public synchronized void manifestRenamed(ContentCheck content) throws IOException {
    manifest = identityOf(path.resolve(MANIFEST));
    draft = null;
    manifestContent = content;
  }

  /**
   * Accepts the existing manifest as this writer's own, when the disk has no room for a new one.
   */
  public synchronized void adoptManifest() throws IOException {
    manifest = identityOf(path.resolve(MANIFEST));
  }

  /** Logs below this one are about to be deleted. 0 means that the store has none. */
  public synchronized void setFirstLog(long number) {
    firstLog = number;
  }

  /** The manifest's descriptor is about to be closed. */
  public synchronized void manifestClosing() {
    manifestContent = null;
  }

  /**
   * Checks that the lock file is still ours, and locks a new one if it was deleted. Throws if
   * somebody has put another store in the directory meanwhile, since nothing there may be changed.
   */
  synchronized void requireLock() throws IOException {
    if (exclusiveLockFile == null || exclusiveLockFile.equals(directory.identity(LOCK))) {
      return;
    }
    refuseOtherStore();
    Closeable spare;
    try {
      spare = directory.tryLock(LOCK, /* shared= */ false);
    } catch (NoSuchFileException e) {
      throw new DisplacedException(path, "The directory was deleted while in use");
    }
    if (spare == null) {
      throw new DisplacedException(lockFile(), "The file was replaced, and somebody else holds it");
    }
    try {
      refuseOtherStore();
      exclusiveLockFile = identityOf(lockFile());
      Closeable old = lock;
      lock = spare;
      spare = old;
    } finally {
      Failures.closeQuietly(requireNonNull(spare));
    }
  }

  /** Gives up the lock file. It may be called again. */
  @Override
  public synchronized void close() throws IOException {
    exclusiveLockFile = null;
    if (lock != null) {
      lock.close();
    }
  }

  @GuardedBy("this")
  private void refuseOtherStore() throws IOException {
    Object found = directory.identity(MANIFEST);
    if (found != null && !isOwnManifest(found)) {
      throw new DisplacedException(
          path,
          "The lock file and the manifest were replaced while in use, so it is another store");
    }
  }

  @GuardedBy("this")
  private boolean isOwnManifest(@Nullable Object found) throws IOException {
    if (found == null || !(found.equals(manifest) || found.equals(draft))) {
      manifest = null; // Once the file is closed, an unrelated file may reuse its identity.
      return false;
    }
    try {
      if (manifestContent != null) {
        manifestContent.run();
      }
      return true;
    } catch (DisplacedException overwritten) {
      manifest = null;
      return false;
    }
  }

  private Path lockFile() {
    return path.resolve(LOCK);
  }

  private static DisplacedException replaced(Path file) {
    return new DisplacedException(file, "The file was deleted or replaced while in use");
  }
}

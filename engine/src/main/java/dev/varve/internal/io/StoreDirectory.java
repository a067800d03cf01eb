package dev.varve.internal.io;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.StoreException;
import dev.varve.io.CannotSyncException;
import dev.varve.io.Directory;
import dev.varve.io.FileSystem;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's directory, which names its files and hands out their numbers. After {@link #open} it
 * stays bound to the same directory, even if that is moved or its path leads elsewhere.
 */
public final class StoreDirectory implements Closeable {
  /** Folders of the store's own, in which the command line gathers tables to ingest. */
  public static final String STAGING_PREFIX = "varve.staging-";

  /**
   * The kinds of numbered file. Logs have their own counter, so that a missing log shows as a gap.
   */
  public enum Numbered {
    LOG,
    TABLE,
    BLOB,
    /** A manifest that is not yet renamed into place. */
    DRAFT,
    /** A log that is kept for salvage, since sound records follow damage in it. */
    DROPPED,
    /** A second name for a log or an ingested table, which is kept for the change feed. */
    CHANGES;

    private final String extension = name().toLowerCase(Locale.ROOT);

    String extension() {
      return extension;
    }
  }

  private final FileSystem unbound;
  private final Path path;
  private final FileNames names = new FileNames();
  private final AtomicLong nextFileNumber = new AtomicLong(1);

  @GuardedBy("this")
  private @Nullable Directory opened;

  private volatile @Nullable BoundFileSystem bound;
  private volatile @Nullable HeldFiles held;

  public StoreDirectory(FileSystem fileSystem, Path path) {
    this.unbound = fileSystem;
    this.path = path;
  }

  /** Another directory on the same file system, not yet open. */
  public StoreDirectory other(Path otherPath) {
    return new StoreDirectory(unbound, otherPath);
  }

  /** Binds all later calls to the directory that the path leads to now, unless it is bound. */
  public synchronized void open() throws IOException {
    if (opened == null) {
      Directory directory = unbound.openDirectory(path);
      opened = directory;
      bound =
          new BoundFileSystem(
              unbound, path, directory, new DirectoryGuard(directory, path, names), null);
    }
  }

  /**
   * Switches to the mode of a read-only store, in which {@link #discard} releases a file and does
   * not delete it.
   */
  public synchronized HeldFiles holdFiles(DescriptorCache descriptors) {
    BoundFileSystem view = bound();
    HeldFiles files = new HeldFiles(view.directory(), descriptors);
    held = files;
    bound = new BoundFileSystem(unbound, path, view.directory(), view.guard(), files);
    return files;
  }

  /** Locks the open directory until it is closed. Returns false if somebody else holds it. */
  public boolean tryLock(boolean shared) throws IOException {
    return bound().guard().tryLock(shared);
  }

  /** Once the directory is open, this reaches only it and its files, by their names. */
  public FileSystem fileSystem() {
    FileSystem view = bound;
    return view != null ? view : unbound;
  }

  /** The underlying file system, for files outside the directory. */
  public FileSystem unboundFileSystem() {
    return unbound;
  }

  public Path path() {
    return path;
  }

  public FileNames names() {
    return names;
  }

  public Path lockFile() {
    return path.resolve(DirectoryGuard.LOCK);
  }

  public Path manifest() {
    return path.resolve(DirectoryGuard.MANIFEST);
  }

  public Path file(Numbered type, long number) {
    return file(names.of(type, number));
  }

  public FileName nameOf(Numbered type, long number) {
    return names.of(type, number);
  }

  public Path file(FileName name) {
    return path.resolve(name.toString());
  }

  /** The files whose names have the form of a numbered file, whichever store they belong to. */
  public List<FileName> numberedFiles() throws IOException {
    return fileSystem().list(path).stream()
        .flatMap(name -> Stream.ofNullable(FileName.parse(name)))
        .toList();
  }

  /** The numbered files that are provably the store's own. */
  public List<FileName> ownFiles() throws IOException {
    return numberedFiles().stream().filter(names::owns).toList();
  }

  /** The numbers of the store's own files of one type. */
  public NavigableSet<Long> list(Numbered type) throws IOException {
    String extension = "." + type.extension();
    return fileSystem().list(path).stream()
        .filter(name -> name.endsWith(extension))
        .flatMap(name -> Stream.ofNullable(FileName.parse(name)))
        .filter(names::owns)
        .map(FileName::number)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The highest number among the store's own files of one type; 0 if there are none. */
  public long highest(Numbered type) throws IOException {
    NavigableSet<Long> numbers = list(type);
    return numbers.isEmpty() ? 0 : numbers.getLast();
  }

  /** A number that no table, blob file or draft of this store has had. */
  public long newFileNumber() {
    return nextFileNumber.getAndIncrement();
  }

  public long nextFileNumber() {
    return nextFileNumber.get();
  }

  /** Hands out no number below {@code next} from now on. */
  public void skipTo(long next) {
    nextFileNumber.accumulateAndGet(next, Math::max);
  }

  /** Creates the directory durably, if it is missing. */
  public void create() throws IOException {
    createDurably(path.toAbsolutePath());
  }

  /**
   * Creates the directory or makes sure that it is {@linkplain EmptyFolders empty}, and opens it.
   * Returns whether it was created. The caller closes it, also after a failure.
   */
  public boolean createEmpty() throws IOException {
    FileSystem.Kind kind = unbound.kind(path);
    if (kind == FileSystem.Kind.FILE) {
      throw notEmpty();
    }
    create();
    open();
    if (!fileSystem().list(path).stream().allMatch(EmptyFolders::mayHold)) {
      throw notEmpty();
    }
    return kind == FileSystem.Kind.MISSING;
  }

  public void sync() throws IOException {
    fileSystem().syncDirectory(path);
  }

  /** Tells the lock file from any that replaces it. Null if there is none. */
  public @Nullable Object lockIdentity() throws IOException {
    return bound().directory().lastingIdentity(DirectoryGuard.LOCK);
  }

  /** See {@link Directory#linkCount}. */
  public long linkCount(Path file) throws IOException {
    return bound().directory().linkCount(String.valueOf(file.getFileName()));
  }

  /** Gives a file of another open directory a name in this one. */
  public void link(StoreDirectory source, Path existing, Path link) throws IOException {
    bound().link(source.bound(), existing, link);
  }

  /** Deletes a file that nothing needs. If that fails, the next open does it. */
  public void discard(Path file) {
    HeldFiles readers = held;
    try {
      if (readers != null) {
        readers.release(file);
      } else {
        fileSystem().delete(file);
      }
    } catch (NoSuchFileException alreadyGone) {
      // The work that failed may never have created the file.
    } catch (IOException e) {
      Failures.warn("Could not delete an unused file", e);
      return;
    }
    FileName name = FileName.parse(String.valueOf(file.getFileName()));
    if (name != null) {
      names.forget(name);
    }
  }

  /** Gives up the locks and the directory. It may be called again, also after an error. */
  @Override
  public synchronized void close() throws IOException {
    BoundFileSystem view = bound;
    try (Directory _ = opened;
        HeldFiles _ = held) {
      if (view != null) {
        view.guard().close();
      }
    }
  }

  private BoundFileSystem bound() {
    return requireNonNull(bound);
  }

  private StoreException notEmpty() {
    return new StoreException(path + " already exists, and is not an empty directory");
  }

  /**
   * Creates a directory and its parents. A directory that exists is synced into its parent as well,
   * since an earlier attempt may have died before it got that far.
   */
  private void createDurably(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent == null) {
      return;
    }
    boolean exists = unbound.kind(directory) != FileSystem.Kind.MISSING;
    if (!exists) {
      createDurably(parent);
      try {
        unbound.createDirectory(directory);
      } catch (FileAlreadyExistsException raced) {
        // Another open made it. The lock decides between the two.
      }
    }
    try {
      unbound.syncDirectory(parent);
    } catch (AccessDeniedException | CannotSyncException e) {
      // If the directory existed, a parent that refuses a sync is harmless, since the store created
      // nothing in it. For example, the directory may be a volume mounted inside squashfs.
      if (!exists) {
        throw e;
      }
    }
  }
}

package dev.varve.internal.version;

import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Allocator;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.NoSpaceException;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Disk space that lets a store commit an edit when the disk is full. It is two files, each large
 * enough for a manifest and some edits. Their content means nothing.
 *
 * <p>On a full disk, one of them is zeroed, written in place as a new manifest, and renamed. The
 * manifest that it replaces becomes a reserve file. The space is never freed, so no other program
 * can take it, and it can be used again. Two files are needed because the first manifest to be
 * replaced has no spare room. For one thread at a time.
 */
public final class Reserve {
  private static final List<String> NAMES = List.of("varve.reserve1", "varve.reserve2");

  /** With a third name, one is always free for the manifest that is being replaced. */
  private static final String THIRD_NAME = "varve.reserve3";

  private static final long MIN_EDIT_BYTES = 8 << 10;
  private static final long MAX_EDIT_BYTES = 4 << 20;

  /** A larger store needs more range deletes to free the same share of its tables. */
  private static final int EDIT_BYTES_PER_VERSION_BYTE = 8;

  private final StoreDirectory directory;
  private final PagePool pool;

  /** The size of the smaller file; 0 if that is not known. */
  private long bytes;

  /** Whether a sync of one of the files may have failed, which can leave holes in it. */
  private boolean mayHaveHoles;

  Reserve(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.pool = pool;
  }

  /** The files that a store's reserve normally has. */
  public static List<Path> filesOf(StoreDirectory directory) {
    return NAMES.stream().map(directory.path()::resolve).toList();
  }

  /**
   * Whether the version's unlogged range deletes fill at most three quarters of the room for edits.
   * The last quarter is kept for deletes that free a table, so that others cannot use up the way
   * out of a full disk.
   */
  public static boolean hasRoomToSpare(Version version) {
    long deletes = EditCodec.encode(new Edit(List.copyOf(version.unloggedDeletes()))).length();
    return deletes <= editBytes(EditCodec.encode(version.toEdit()).length() - deletes) * 3 / 4;
  }

  /** Whether each file has room for a version of this size, and for edits. */
  boolean holds(long versionBytes) {
    return bytes >= versionBytes + editBytes(versionBytes);
  }

  /** Makes both files large enough for a version. */
  void replenish(long versionBytes) throws IOException {
    // The margin spares a growing store frequent replenishing.
    long grown = versionBytes + versionBytes / 2;
    long smallest = Long.MAX_VALUE;
    boolean rewrites = mayHaveHoles;
    mayHaveHoles = true;
    keepLargestTwo();
    if (rewrites) {
      directory.sync(); // As in take().
    }
    for (Path file : filesOf(directory)) {
      smallest = Math.min(smallest, grow(file, grown + editBytes(grown), rewrites));
    }
    bytes = smallest;
    mayHaveHoles = false;
  }

  /**
   * Fills the largest file with zeros and returns it. The caller makes a manifest of it. A file
   * that cannot be used in place is deleted instead, which frees its space.
   */
  Optional<Path> take() throws IOException {
    bytes = 0;
    mayHaveHoles = true;
    Path largest = null;
    long largestBytes = 0;
    for (Path file : allFiles()) {
      long size = usableBytes(file);
      if (size > largestBytes) {
        largest = file;
        largestBytes = size;
      }
    }
    if (largest != null && directory.linkCount(largest) == 0) {
      // Without link counts, a file that has been a manifest could not be told from a live one.
      directory.discard(largest);
      return Optional.empty();
    } else if (largest != null) {
      // The file may be the old manifest. Make its replacement durable before zeroing it.
      directory.sync();
      try (OpenFile file = directory.fileSystem().open(largest, FileSystem.Mode.WRITE)) {
        writeZeros(file, 0, largestBytes);
      } catch (NoSpaceException copiesOnWrite) {
        directory.discard(largest);
        return Optional.empty();
      }
    }
    return Optional.ofNullable(largest);
  }

  /** Gives the manifest a second name, so that its space outlasts its replacement. */
  void keepManifest() {
    try {
      for (Path name : allFiles()) {
        if (!exists(name)) {
          directory.fileSystem().link(directory.manifest(), name);
          return;
        }
      }
    } catch (IOException notKept) {
      // The old manifest's space is then freed, and replenish() tries to get it back.
    }
  }

  /**
   * Does the same before an ordinary replacement, if the reserve would be short without it. The
   * manifest may be a former reserve file, whose space another program could take once it is freed.
   */
  void keepManifestIfShort(long versionBytes) {
    Path manifest = directory.manifest();
    try {
      if (holds(versionBytes) || !exists(manifest) || sizeOf(manifest) < MIN_EDIT_BYTES) {
        return;
      }
      long wanted = Math.min(sizeOf(manifest), versionBytes + editBytes(versionBytes));
      int largeFiles = 0;
      for (Path file : allFiles()) {
        largeFiles += usableBytes(file) >= wanted ? 1 : 0;
      }
      if (largeFiles < NAMES.size() && directory.linkCount(manifest) == 1) {
        keepManifest();
      }
    } catch (IOException notKept) {
      // As in keepManifest().
    }
  }

  /** Frees the third name, at the cost of the smallest file. */
  private void keepLargestTwo() throws IOException {
    if (exists(third())) {
      List<Path> files = filesOf(directory);
      Path smaller = files.get(usableBytes(files.get(0)) <= usableBytes(files.get(1)) ? 0 : 1);
      if (usableBytes(third()) > usableBytes(smaller)) {
        directory.fileSystem().rename(third(), smaller);
      } else {
        directory.discard(third());
      }
    }
  }

  private static long editBytes(long versionBytes) {
    return Math.min(MIN_EDIT_BYTES + EDIT_BYTES_PER_VERSION_BYTE * versionBytes, MAX_EDIT_BYTES);
  }

  private long grow(Path path, long wanted, boolean rewrites) throws IOException {
    long size = usableBytes(path);
    if (size >= wanted && !rewrites) {
      return size;
    }
    long end = Math.max(size, Math.ceilDiv(wanted, Allocator.ALIGNMENT) * Allocator.ALIGNMENT);
    FileSystem.Mode mode = exists(path) ? FileSystem.Mode.WRITE : FileSystem.Mode.CREATE;
    try (OpenFile file = directory.fileSystem().open(path, mode)) {
      // Write real zeros, since the portable file system allocates only holes.
      writeZeros(file, rewrites ? 0 : size, end);
      file.sync();
    }
    directory.sync();
    return end;
  }

  /**
   * Returns a file's size, or 0 if it is missing. A file that has another hard link is deleted
   * first, since it may be the live manifest of this store or of a copy made by {@code cp -l}.
   */
  private long usableBytes(Path path) throws IOException {
    if (!exists(path)) {
      return 0;
    }
    if (directory.linkCount(path) > 1) {
      directory.fileSystem().delete(path);
      return 0;
    }
    return sizeOf(path);
  }

  private long sizeOf(Path path) throws IOException {
    try (OpenFile file = directory.fileSystem().open(path, FileSystem.Mode.READ)) {
      return file.size();
    }
  }

  private void writeZeros(OpenFile file, long from, long to) throws IOException {
    Page zeros = pool.take();
    try {
      Memory.fill(zeros.address(), Math.min(Page.BYTES, to - from), (byte) 0);
      for (long at = from; at < to; at += Page.BYTES) {
        Transfers.writeFully(file, at, zeros.address(), (int) Math.min(Page.BYTES, to - at));
      }
    } finally {
      pool.release(zeros);
    }
  }

  private boolean exists(Path path) throws IOException {
    return directory.fileSystem().kind(path) != FileSystem.Kind.MISSING;
  }

  private List<Path> allFiles() {
    return Stream.concat(filesOf(directory).stream(), Stream.of(third())).toList();
  }

  private Path third() {
    return directory.path().resolve(THIRD_NAME);
  }
}

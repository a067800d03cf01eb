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
 * Two files, each large enough for a manifest and some edits. On a full disk one of them is written
 * in place and renamed, and the manifest that it replaces joins the reserve. So the space is never
 * free for another program to take, and serves again and again. It takes two, since the first
 * manifest to be replaced has no room to spare. For one thread at a time.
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
   * Whether a version leaves a quarter of the room for edits unused by its range deletes. That
   * quarter is for the deletes that free space, so no number of others can block the way out.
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
    long grown = versionBytes + versionBytes / 2; // So that a growing store seldom comes back.
    long smallest = Long.MAX_VALUE;
    boolean rewrites = mayHaveHoles;
    mayHaveHoles = true;
    for (Path file : filesOf(directory)) {
      if (!exists(file) && exists(third())) {
        directory.fileSystem().rename(third(), file);
      }
      smallest = Math.min(smallest, grow(file, grown + editBytes(grown), rewrites));
    }
    if (exists(third())) {
      directory.discard(third());
    }
    bytes = smallest;
    mayHaveHoles = false;
  }

  /** Fills the largest file with zeros and returns it. The caller makes a manifest of it. */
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
    if (largest != null) {
      directory.sync(); // After a power loss it might otherwise be the manifest again.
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
      // Its space is freed then, and replenishing tries to get it back.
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
      writeZeros(file, rewrites ? 0 : size, end); // The portable file system only allocates holes.
      file.sync();
    }
    directory.sync();
    return end;
  }

  /**
   * A file's size, or 0 if it is missing. One with a second name is deleted first: it may be the
   * manifest, of this store or of a copy that {@code cp -l} made.
   */
  private long usableBytes(Path path) throws IOException {
    if (!exists(path)) {
      return 0;
    }
    if (directory.linkCount(path) > 1) {
      directory.fileSystem().delete(path);
      return 0;
    }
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

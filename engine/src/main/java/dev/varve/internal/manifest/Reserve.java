package dev.varve.internal.manifest;

import dev.varve.error.StoreException;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Allocator;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Two files of zeros, each large enough for a manifest and some edits. On a full disk one of them
 * is written in place and renamed, so the space is never free for another program to take. The
 * second is for a reopen before the first could be replaced. For one thread at a time.
 */
final class Reserve {
  private static final List<String> NAMES = List.of("varve.reserve1", "varve.reserve2");

  /** Room for about a hundred range deletes, beyond the catalog itself. */
  private static final long EDIT_BYTES = 8 << 10;

  private final StoreDirectory directory;
  private final PagePool pool;

  /** The size of the smaller file; 0 if one is missing, or they have not been looked at. */
  private long bytes;

  Reserve(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.pool = pool;
  }

  /** Whether each file has room for a catalog of this size. */
  boolean holds(long catalogBytes) {
    return bytes >= catalogBytes + EDIT_BYTES;
  }

  /**
   * Makes both files hold a catalog, with half as much again so that a growing store seldom comes
   * back. A failure is no error: the next call tries again.
   */
  void replenish(long catalogBytes) {
    long wanted = catalogBytes + catalogBytes / 2 + EDIT_BYTES;
    long smallest = Long.MAX_VALUE;
    try {
      for (String name : NAMES) {
        smallest = Math.min(smallest, grow(directory.path().resolve(name), wanted));
      }
      bytes = smallest;
    } catch (IOException | StoreException triedAgainLater) {
      bytes = 0;
    }
  }

  /** The files that have never been written to. The caller renames or deletes what it uses. */
  List<Path> take() throws IOException {
    bytes = 0;
    List<Path> unused = new ArrayList<>();
    for (String name : NAMES) {
      Path path = directory.path().resolve(name);
      if (unusedBytes(path) > 0) {
        unused.add(path);
      }
    }
    return unused;
  }

  private long grow(Path path, long wanted) throws IOException {
    long size = unusedBytes(path);
    if (size >= wanted) {
      return size;
    }
    if (size == 0) {
      directory.discard(path);
    }
    long end = Math.ceilDiv(wanted, Allocator.ALIGNMENT) * Allocator.ALIGNMENT;
    Page zeros = pool.take();
    try (OpenFile file =
        directory
            .fileSystem()
            .open(path, size == 0 ? FileSystem.Mode.CREATE : FileSystem.Mode.WRITE)) {
      // Written out, since the portable file system can only allocate a hole.
      Memory.fill(zeros.address(), Math.min(Page.BYTES, end - size), (byte) 0);
      for (long at = size; at < end; at += Page.BYTES) {
        Transfers.writeFully(file, at, zeros.address(), (int) Math.min(Page.BYTES, end - at));
      }
      file.sync();
    } finally {
      pool.release(zeros);
    }
    directory.sync();
    return end;
  }

  /**
   * The size of a file, or 0 if it is missing or has been written to. After {@code cp -l}, such a
   * file may be another store's manifest.
   */
  private long unusedBytes(Path path) throws IOException {
    Page page = pool.take();
    try (OpenFile file = directory.fileSystem().open(path, FileSystem.Mode.READ)) {
      int read = Transfers.readFully(file, 0, page.address(), Long.BYTES);
      return read == Long.BYTES && Memory.getLong(page.address()) == 0 ? file.size() : 0;
    } catch (NoSuchFileException missing) {
      return 0;
    } finally {
      pool.release(page);
    }
  }
}

package dev.varve.io;

import static dev.varve.io.LinuxAbi.AT_REMOVEDIR;
import static dev.varve.io.LinuxAbi.AT_SYMLINK_FOLLOW;
import static dev.varve.io.LinuxAbi.LOCK_EX;
import static dev.varve.io.LinuxAbi.LOCK_NB;
import static dev.varve.io.LinuxAbi.LOCK_SH;
import static dev.varve.io.LinuxAbi.LOCK_UN;
import static dev.varve.io.LinuxAbi.O_DIRECTORY;
import static dev.varve.io.LinuxAbi.O_RDONLY;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A directory descriptor. Every call is relative to it, and the path is used only in messages. */
final class LinuxDirectory implements Directory {
  private static final int LISTING_BYTES = 32 << 10;

  // The layout of struct linux_dirent64.
  private static final int ENTRY_LENGTH_OFFSET = 16;
  private static final int ENTRY_NAME_OFFSET = 19;

  // The layout of struct stat.
  private static final int STAT_BYTES = 144;
  private static final int STAT_NLINK_OFFSET = LinuxAbi.AARCH64 ? 20 : 16;
  private static final int STAT_MTIME_OFFSET = 88;

  private final Path path;
  private final Set<Descriptor> opened = ConcurrentHashMap.newKeySet();
  private final Descriptor descriptor;
  private volatile boolean locked;

  LinuxDirectory(Path path) throws IOException {
    this.path = path;
    descriptor = Descriptor.open(Location.of(path), O_RDONLY | O_DIRECTORY);
  }

  @Override
  public OpenFile open(String name, FileSystem.Mode mode) throws IOException {
    return LinuxFileSystem.open(locate(name), mode);
  }

  @Override
  public FileSystem.Kind kind(String name) throws IOException {
    Inode inode = Inode.of(locate(name));
    if (inode == null) {
      return FileSystem.Kind.MISSING;
    }
    return inode.isDirectory() ? FileSystem.Kind.DIRECTORY : FileSystem.Kind.FILE;
  }

  @Override
  public @Nullable Object identity(String name) throws IOException {
    return Inode.of(locate(name));
  }

  @Override
  public @Nullable Object lastingIdentity(String name) throws IOException {
    try {
      Object identity = identity(name);
      return identity == null ? null : List.of(identity, modifiedNanos(locate(name)));
    } catch (NoSuchFileException deletedMeanwhile) {
      return null;
    }
  }

  @Override
  public long linkCount(String name) throws IOException {
    return stat(locate(name), status -> Memory.getInt(status + STAT_NLINK_OFFSET));
  }

  @Override
  public ChangeStamp changeStamp() throws IOException {
    return ChangeStamp.of(modifiedNanos(itself()));
  }

  @Override
  public List<String> list() throws IOException {
    List<String> names = new ArrayList<>();
    // A listing has a position, so each takes a descriptor of its own.
    try (Descriptor listing = Descriptor.open(itself(), O_RDONLY | O_DIRECTORY);
        Arena arena = Arena.ofConfined()) {
      long buffer = arena.allocate(LISTING_BYTES, Long.BYTES).address();
      long bytes;
      do {
        bytes = listing.check(Syscall.GETDENTS.call(listing.number(), buffer, LISTING_BYTES));
        for (long entry = buffer; entry < buffer + bytes; ) {
          names.add(nameAt(entry + ENTRY_NAME_OFFSET));
          entry += Memory.getInt(entry + ENTRY_LENGTH_OFFSET) & 0xffff;
        }
      } while (bytes > 0);
    }
    names.removeAll(List.of(".", ".."));
    Collections.sort(names);
    return names;
  }

  @Override
  public void sync() throws IOException {
    long result = Syscall.FSYNC.call(descriptor.number());
    if (result == -Errno.EINVAL || result == -Errno.EROFS) {
      throw new CannotSyncException(path);
    }
    descriptor.check(result);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    LinuxFileSystem.rename(locate(from), locate(to));
  }

  @Override
  public void link(Directory source, String existing, String link) throws IOException {
    if (!(source instanceof LinuxDirectory origin)) {
      throw NioErrors.crossDevice(link);
    }
    Location from = origin.locate(existing);
    Location to = locate(link);
    try (Arena arena = Arena.ofConfined()) {
      // Follow symbolic links, since a hard link to one would not keep the content alive.
      long result =
          Syscall.LINKAT.call(
              from.directory(),
              from.nativeName(arena),
              to.directory(),
              to.nativeName(arena),
              AT_SYMLINK_FOLLOW,
              0);
      boolean lacksSource = result == -Errno.ENOENT && Inode.of(from) == null;
      Errno.check(result, lacksSource ? from.path() : to.path());
    }
  }

  @Override
  public void delete(String name) throws IOException {
    unlink(locate(name), 0);
  }

  @Override
  public void deleteItself() throws IOException {
    Location byPath = Location.of(path);
    if (!Objects.equals(Inode.of(byPath), Inode.of(itself()))) {
      throw new DisplacedException(path, "The directory was moved or replaced while in use");
    }
    unlink(byPath, AT_REMOVEDIR);
  }

  @Override
  public @Nullable Closeable tryLock(String name, boolean shared) throws IOException {
    return LinuxLock.tryAcquire(locate(name), shared);
  }

  @Override
  public boolean tryLockItself(boolean shared) throws IOException {
    long result = Syscall.FLOCK.call(descriptor.number(), (shared ? LOCK_SH : LOCK_EX) | LOCK_NB);
    locked = result == 0;
    // Network file systems refuse in many ways, such as with EBADF, ENOLCK or ENOSYS.
    return result != -Errno.EAGAIN;
  }

  @Override
  public synchronized void close() throws IOException {
    try (descriptor) {
      if (locked && descriptor.isOpen()) {
        // Unlock explicitly. A child process that is starting shares the descriptor for a while.
        Syscall.FLOCK.call(descriptor.number(), LOCK_UN);
      }
      for (Descriptor abandoned : opened) {
        abandoned.close();
      }
    }
  }

  private Location locate(String name) throws IOException {
    return new Location(descriptor.number(), name, path.resolve(name), opened);
  }

  private Location itself() throws IOException {
    return new Location(descriptor.number(), ".", path, opened);
  }

  private static long modifiedNanos(Location file) throws IOException {
    return stat(
        file,
        status ->
            Memory.getLong(status + STAT_MTIME_OFFSET) * 1_000_000_000
                + Memory.getLong(status + STAT_MTIME_OFFSET + Long.BYTES));
  }

  private static long stat(Location file, LongUnaryOperator field) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long status = arena.allocate(STAT_BYTES, Long.BYTES).address();
      Errno.check(
          Syscall.FSTATAT.call(file.directory(), file.nativeName(arena), status, 0), file.path());
      return field.applyAsLong(status);
    }
  }

  private static void unlink(Location file, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Errno.check(
          Syscall.UNLINKAT.call(file.directory(), file.nativeName(arena), flags), file.path());
    }
  }

  private static String nameAt(long address) {
    int length = 0;
    while (Memory.getByte(address + length) != 0) {
      length++;
    }
    byte[] name = new byte[length];
    Memory.copy(address, name, 0, length);
    return new String(name, Descriptor.FILE_NAMES);
  }
}

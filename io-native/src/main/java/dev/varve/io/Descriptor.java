package dev.varve.io;

import static dev.varve.io.LinuxAbi.AT_FDCWD;
import static dev.varve.io.LinuxAbi.O_CLOEXEC;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A Linux file descriptor that forgets its number on close, since the kernel hands it out again.
 */
final class Descriptor implements Closeable {
  private static final int CLOSED = -1;
  private static final int PERMISSIONS_BEFORE_UMASK = 0b110_110_110;

  // The JDK encodes file names with this, so java.nio and the system calls see the same files.
  private static final Charset FILE_NAMES = Charset.forName(System.getProperty("sun.jnu.encoding"));

  private final Path path;
  private final AtomicInteger number;

  /** Takes the result of a call that makes a descriptor, or throws if it is an error. */
  Descriptor(Path path, long openResult) throws IOException {
    this.path = path;
    this.number = new AtomicInteger((int) Errno.check(openResult, path));
  }

  static Descriptor open(Path path, int flags) throws IOException {
    return new Descriptor(path, openat(path, flags));
  }

  /** Returns null if the file system refuses one of the flags. */
  static @Nullable Descriptor openIfSupported(Path path, int flags) throws IOException {
    long result = openat(path, flags);
    return result == -Errno.EINVAL ? null : new Descriptor(path, result);
  }

  /** The address of the path as a C string. */
  static long nativePath(Path path, Arena arena) {
    byte[] name = (path.toFile().getAbsolutePath() + '\0').getBytes(FILE_NAMES);
    long address = arena.allocate(name.length).address();
    Memory.copy(name, 0, address, name.length);
    return address;
  }

  Path path() {
    return path;
  }

  int number() throws IOException {
    int current = number.get();
    if (current == CLOSED) {
      throw new FileSystemException(path.toString(), null, "The file is closed");
    }
    return current;
  }

  boolean isOpen() {
    return number.get() != CLOSED;
  }

  /** Returns the result of a call on this descriptor, or throws if it is an error. */
  long check(long result) throws IOException {
    return Errno.check(result, path);
  }

  @Override
  public void close() throws IOException {
    int last = number.getAndSet(CLOSED);
    long result = last == CLOSED ? 0 : Syscall.CLOSE.call(last);
    if (result != -Errno.EINTR) {
      check(result);
    }
  }

  private static long openat(Path path, int flags) {
    try (Arena arena = Arena.ofConfined()) {
      return Syscall.OPENAT.call(
          AT_FDCWD, nativePath(path, arena), flags | O_CLOEXEC, PERMISSIONS_BEFORE_UMASK);
    }
  }
}

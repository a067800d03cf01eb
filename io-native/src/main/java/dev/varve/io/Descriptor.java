package dev.varve.io;

import static dev.varve.io.LinuxAbi.F_GETFD;
import static dev.varve.io.LinuxAbi.O_CLOEXEC;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A Linux file descriptor that forgets its number on close, since the kernel hands it out again.
 */
final class Descriptor implements Closeable {
  private static final int CLOSED = -1;
  private static final int PERMISSIONS_BEFORE_UMASK = 0b110_110_110;

  // The JDK encodes file names with this, so java.nio and the system calls see the same files.
  static final Charset FILE_NAMES = Charset.forName(System.getProperty("sun.jnu.encoding"));

  private final Path path;
  private final AtomicInteger number = new AtomicInteger(CLOSED);

  /** The open descriptors of the directory through which this one was opened, if any. */
  private final @Nullable Set<Descriptor> siblings;

  /** Takes the result of a call that makes a descriptor, or throws if it is an error. */
  Descriptor(Path path, long openResult) throws IOException {
    this(path, null);
    number.set((int) check(openResult));
  }

  private Descriptor(Path path, @Nullable Set<Descriptor> siblings) {
    this.path = path;
    this.siblings = siblings;
  }

  static Descriptor open(Location file, int flags) throws IOException {
    Descriptor descriptor = new Descriptor(file.path(), file.siblings());
    descriptor.check(descriptor.openat(file, flags));
    return descriptor;
  }

  /** Returns null if the file system refuses one of the flags. */
  static @Nullable Descriptor openIfSupported(Location file, int flags) throws IOException {
    Descriptor descriptor = new Descriptor(file.path(), file.siblings());
    long result = descriptor.openat(file, flags);
    return result != -Errno.EINVAL && descriptor.check(result) >= 0 ? descriptor : null;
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

  /**
   * A close cannot be repeated, so it must not fail for lack of heap or stack. It does not ask for
   * {@code errno}, which would allocate and would add nothing to what a sync reports. It first
   * makes a harmless call of the same stack depth, so that a stack overflow strikes there.
   */
  @Override
  public void close() {
    if (isOpen()) {
      Syscall.FCNTL.callUnchecked(number.get(), F_GETFD);
      int last = number.getAndSet(CLOSED);
      if (last != CLOSED) {
        Syscall.CLOSE.callUnchecked(last, 0);
      }
    }
    if (siblings != null) {
      siblings.remove(this);
    }
  }

  /**
   * Does all its allocation before the system call, so that a full heap cannot leak the descriptor.
   */
  private long openat(Location file, int flags) {
    if (siblings != null) {
      siblings.add(this);
    }
    try (Arena arena = Arena.ofConfined()) {
      long result =
          Syscall.OPENAT.call(
              file.directory(),
              file.nativeName(arena),
              flags | O_CLOEXEC,
              PERMISSIONS_BEFORE_UMASK);
      if (result >= 0) {
        number.set((int) result);
      }
      return result;
    } finally {
      if (siblings != null && !isOpen()) {
        siblings.remove(this);
      }
    }
  }
}

package dev.varve.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Linux error numbers, and the exceptions that stand for them. */
final class Errno {
  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int EACCES = 13;
  static final int EFAULT = 14;
  static final int EEXIST = 17;
  static final int ENODEV = 19;
  static final int EINVAL = 22;
  static final int ENFILE = 23;
  static final int EMFILE = 24;
  static final int ENOSPC = 28;
  static final int EROFS = 30;
  static final int ENOSYS = 38;
  static final int EOPNOTSUPP = 95;
  static final int EDQUOT = 122;

  private Errno() {}

  /** Returns the result of a {@link Syscall} on {@code path}, or throws if it is an error. */
  static long check(long result, Path path) throws IOException {
    if (result < 0) {
      throw exception((int) -result, path);
    }
    return result;
  }

  private static IOException exception(int errno, Path path) {
    String name = path.toString();
    return switch (errno) {
      case ENOENT -> new NoSuchFileException(name);
      case EACCES -> new AccessDeniedException(name);
      case EEXIST -> new FileAlreadyExistsException(name);
      case ENOSPC, EDQUOT -> new NoSpaceException(path);
      default -> new FileSystemException(name, null, Libc.strerror(errno));
    };
  }
}

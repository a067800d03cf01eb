package dev.varve.io;

import static dev.varve.io.LinuxAbi.MADV_POPULATE_READ;
import static dev.varve.io.LinuxAbi.MADV_RANDOM;
import static dev.varve.io.LinuxAbi.MAP_SHARED;
import static dev.varve.io.LinuxAbi.PROT_READ;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file mapping that asks the kernel to fault pages in before copying them. An unreadable page
 * then gives an error code, where touching it would raise SIGBUS.
 */
final class LinuxMapping implements Mapping {
  // Linux has this advice from 5.14. With an empty range, the call only tests for support.
  private static final boolean CAN_POPULATE = Syscall.MADVISE.call(0, 0, MADV_POPULATE_READ) == 0;

  private final Path file;
  private final long base;
  private final long size;
  private volatile boolean closed;

  private LinuxMapping(Path file, long base, long size) {
    this.file = file;
    this.base = base;
    this.size = size;
  }

  /** Returns null if the kernel or the file system cannot provide such a mapping. */
  static @Nullable Mapping tryMap(Descriptor descriptor, long size) throws IOException {
    if (!CAN_POPULATE) {
      return null;
    }
    if (size == 0) {
      return new LinuxMapping(descriptor.path(), 0, 0);
    }
    long base = Syscall.MMAP.call(0, size, PROT_READ, MAP_SHARED, descriptor.number(), 0);
    if (base == -Errno.ENODEV) {
      return null;
    }
    Syscall.MADVISE.call(descriptor.check(base), size, MADV_RANDOM);
    return new LinuxMapping(descriptor.path(), base, size);
  }

  @Override
  public int read(long position, long address, int length) throws IOException {
    Ranges.checkTransfer(position, length);
    if (closed) {
      throw new FileSystemException(file.toString(), null, "The mapping is closed");
    }
    int count = (int) Math.min(length, Math.max(0, size - position));
    if (count > 0) {
      populate(base + position, count);
      Memory.copy(base + position, address, count);
    }
    return count;
  }

  @Override
  public synchronized void close() throws IOException {
    boolean mapped = !closed && size > 0;
    closed = true;
    if (mapped) {
      Errno.check(Syscall.MUNMAP.call(base, size), file);
    }
  }

  private void populate(long from, int length) throws IOException {
    long page = Pages.roundDown(from);
    long result = Syscall.MADVISE.callIdempotent(page, from + length - page, MADV_POPULATE_READ, 0);
    if (result == -Errno.EFAULT) {
      throw new FileSystemException(
          file.toString(), null, "Truncated or unreadable at offset " + (from - base));
    }
    Errno.check(result, file);
  }
}

package dev.varve.io;

import static dev.varve.io.LinuxAbi.O_DIRECT;
import static dev.varve.io.LinuxAbi.O_RDONLY;
import static dev.varve.io.LinuxAbi.STATFS_BYTES;
import static dev.varve.io.LinuxAbi.TMPFS_MAGIC;

import java.io.IOException;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** Opens files with O_DIRECT, and finds out by trying whether that works. */
final class DirectReads {
  /** Most devices also accept 512-byte alignment, but one was measured to be 6% slower with it. */
  static final int ALIGNMENT = Allocator.ALIGNMENT;

  private DirectReads() {}

  /** Returns null if reads of this file cannot bypass the page cache. */
  static @Nullable OpenFile tryOpen(Location file) throws IOException {
    Descriptor descriptor = Descriptor.openIfSupported(file, O_RDONLY | O_DIRECT);
    if (descriptor == null) {
      return null;
    }
    boolean works = false;
    try (Arena arena = Arena.ofConfined()) {
      works = !isOnTmpfs(descriptor, arena) && readsAligned(descriptor, arena);
    } finally {
      if (!works) {
        descriptor.close();
      }
    }
    return works ? LinuxFile.direct(descriptor) : null;
  }

  // tmpfs accepts the flag, but its files are the page cache.
  private static boolean isOnTmpfs(Descriptor descriptor, Arena arena) throws IOException {
    long statfs = arena.allocate(STATFS_BYTES, Long.BYTES).address();
    descriptor.check(Syscall.FSTATFS.call(descriptor.number(), statfs));
    return Memory.getLong(statfs) == TMPFS_MAGIC;
  }

  private static boolean readsAligned(Descriptor descriptor, Arena arena) throws IOException {
    // Give the buffer exactly the alignment that real reads have, and no more.
    long buffer = arena.allocate(2L * ALIGNMENT, 2L * ALIGNMENT).address() + ALIGNMENT;
    long result = Syscall.PREAD.call(descriptor.number(), buffer, ALIGNMENT, 0);
    return result != -Errno.EINVAL && descriptor.check(result) >= 0;
  }
}

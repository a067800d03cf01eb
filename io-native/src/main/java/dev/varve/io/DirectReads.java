package dev.varve.io;

import static dev.varve.io.LinuxAbi.O_DIRECT;
import static dev.varve.io.LinuxAbi.O_RDONLY;
import static dev.varve.io.LinuxAbi.STATFS_BYTES;
import static dev.varve.io.LinuxAbi.TMPFS_MAGIC;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Opens files with O_DIRECT, and finds out by trying what alignment their device needs. */
final class DirectReads {
  private static final int MIN_ALIGNMENT = 512;
  private static final int MAX_ALIGNMENT = Allocator.ALIGNMENT;
  private static final int UNSUPPORTED = 0;

  private DirectReads() {}

  /** Returns null if reads of this file cannot bypass the page cache. */
  static @Nullable OpenFile tryOpen(Path file) throws IOException {
    Descriptor descriptor = Descriptor.openIfSupported(file, O_RDONLY | O_DIRECT);
    if (descriptor == null) {
      return null;
    }
    int alignment = UNSUPPORTED;
    try (Arena arena = Arena.ofConfined()) {
      if (!isOnTmpfs(descriptor, arena)) {
        alignment = probeAlignment(descriptor, arena);
      }
    } finally {
      if (alignment == UNSUPPORTED) {
        descriptor.close();
      }
    }
    return alignment == UNSUPPORTED ? null : LinuxFile.direct(descriptor, alignment);
  }

  // tmpfs accepts the flag, but its files are the page cache.
  private static boolean isOnTmpfs(Descriptor descriptor, Arena arena) throws IOException {
    long statfs = arena.allocate(STATFS_BYTES, Long.BYTES).address();
    descriptor.check(Syscall.FSTATFS.call(descriptor.number(), statfs));
    return Memory.getLong(statfs) == TMPFS_MAGIC;
  }

  private static int probeAlignment(Descriptor descriptor, Arena arena) throws IOException {
    long buffer = arena.allocate(2L * MAX_ALIGNMENT, MAX_ALIGNMENT).address();
    for (int alignment = MIN_ALIGNMENT; alignment <= MAX_ALIGNMENT; alignment *= 2) {
      // The address, like the length, is aligned no better than the candidate.
      long result = Syscall.PREAD.call(descriptor.number(), buffer + alignment, alignment, 0);
      if (result != -Errno.EINVAL) {
        // A read of an empty file succeeds before anything checks its alignment.
        return descriptor.check(result) == 0 ? MAX_ALIGNMENT : alignment;
      }
    }
    return UNSUPPORTED;
  }
}

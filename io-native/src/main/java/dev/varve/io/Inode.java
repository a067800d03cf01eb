package dev.varve.io;

import static dev.varve.io.LinuxAbi.AARCH64;

import java.io.IOException;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** Which file a name leads to on Linux. */
record Inode(long device, long number, boolean isDirectory) {
  /** The size of {@code struct statx}, which is also enough for {@code struct stat}. */
  private static final int STATX_BYTES = 256;

  private static final int STATX_TYPE_AND_INO = 0x101;
  private static final int STATX_MODE_OFFSET = 28;
  private static final int STATX_INO_OFFSET = 32;
  private static final int STATX_DEV_OFFSET = 136;
  private static final int STAT_INO_OFFSET = 8;
  private static final int STAT_MODE_OFFSET = AARCH64 ? 16 : 24;
  private static final int S_IFMT = 0xf000;
  private static final int S_IFDIR = 0x4000;

  /** Follows symbolic links, and returns null if nothing has the name. */
  static @Nullable Inode of(Location file) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = file.nativeName(arena);
      long out = arena.allocate(STATX_BYTES, Long.BYTES).address();
      // Ask for no times, which can be costly: NFS flushes the file to get them.
      long result = Syscall.STATX.call(file.directory(), name, 0, STATX_TYPE_AND_INO, out, 0);
      if (result == 0) {
        return read(out + STATX_DEV_OFFSET, out + STATX_INO_OFFSET, out + STATX_MODE_OFFSET);
      }
      if (result == -Errno.ENOSYS || result == -Errno.EPERM) {
        // Linux before 4.11 lacks statx, and container filters of that age forbid it.
        result = Syscall.FSTATAT.call(file.directory(), name, out, 0);
      }
      if (result == -Errno.ENOENT) {
        return null;
      }
      Errno.check(result, file.path());
      return read(out, out + STAT_INO_OFFSET, out + STAT_MODE_OFFSET);
    }
  }

  private static Inode read(long device, long number, long mode) {
    return new Inode(
        Memory.getLong(device), Memory.getLong(number), (Memory.getInt(mode) & S_IFMT) == S_IFDIR);
  }
}

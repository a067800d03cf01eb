package dev.varve.io;

import static dev.varve.io.LinuxAbi.AT_FDCWD;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A file as the {@code *at} system calls name it.
 *
 * @param directory the descriptor that the name is relative to
 * @param path the file's name in error messages
 * @param siblings the descriptors that are open through that directory, if it tracks them
 */
record Location(int directory, String name, Path path, @Nullable Set<Descriptor> siblings) {
  static Location of(Path path) {
    return new Location(AT_FDCWD, path.toFile().getAbsolutePath(), path, null);
  }

  /** The address of the name as a C string. */
  long nativeName(Arena arena) {
    byte[] bytes = name.getBytes(Descriptor.FILE_NAMES);
    long address = arena.allocate(bytes.length + 1L).address();
    Memory.copy(bytes, 0, address, bytes.length);
    return address;
  }
}

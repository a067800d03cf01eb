package dev.varve.io;

import static dev.varve.io.LinuxAbi.AT_FDCWD;
import static dev.varve.io.LinuxAbi.O_CREAT;
import static dev.varve.io.LinuxAbi.O_EXCL;
import static dev.varve.io.LinuxAbi.O_RDONLY;
import static dev.varve.io.LinuxAbi.O_RDWR;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Files through Linux system calls. */
final class LinuxFileSystem extends LocalFileSystem {
  private static final int PERMISSIONS_BEFORE_UMASK = 0b111_111_111;

  @Override
  public String name() {
    return "linux";
  }

  @Override
  public OpenFile open(Path file, Mode mode) throws IOException {
    return open(Location.of(file), mode);
  }

  @Override
  public Directory openDirectory(Path directory) throws IOException {
    return new LinuxDirectory(directory);
  }

  @Override
  public @Nullable ReadRing openRing() throws IOException {
    return LinuxRing.tryOpen();
  }

  @Override
  public @Nullable ReadQueue openQueue() throws IOException {
    return LinuxReadQueue.tryOpen();
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = Location.of(directory).nativeName(arena);
      Errno.check(Syscall.MKDIRAT.call(AT_FDCWD, name, PERMISSIONS_BEFORE_UMASK), directory);
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    rename(Location.of(from), Location.of(to));
  }

  @Override
  public @Nullable Closeable tryLock(Path file, boolean shared) throws IOException {
    return LinuxLock.tryAcquire(Location.of(file), shared);
  }

  static OpenFile open(Location file, Mode mode) throws IOException {
    return switch (mode) {
      case READ -> LinuxFile.buffered(Descriptor.open(file, O_RDONLY));
      case READ_DIRECT -> {
        OpenFile direct = DirectReads.tryOpen(file);
        yield direct != null ? direct : open(file, Mode.READ);
      }
      case CREATE -> LinuxFile.buffered(Descriptor.open(file, O_RDWR | O_CREAT | O_EXCL));
      case WRITE -> LinuxFile.buffered(Descriptor.open(file, O_RDWR));
    };
  }

  static void rename(Location from, Location to) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Errno.check(
          Syscall.RENAMEAT.call(
              from.directory(), from.nativeName(arena), to.directory(), to.nativeName(arena)),
          from.path());
    }
  }
}

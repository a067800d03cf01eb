package dev.varve.io;

import static dev.varve.io.LinuxAbi.FLOCK_BYTES;
import static dev.varve.io.LinuxAbi.F_OFD_SETLK;
import static dev.varve.io.LinuxAbi.F_RDLCK;
import static dev.varve.io.LinuxAbi.F_UNLCK;
import static dev.varve.io.LinuxAbi.F_WRLCK;
import static dev.varve.io.LinuxAbi.O_CREAT;
import static dev.varve.io.LinuxAbi.O_RDONLY;
import static dev.varve.io.LinuxAbi.O_RDWR;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * An OFD lock on a whole file. It belongs to its descriptor and not to the process, so it excludes
 * this JVM too, and closing another descriptor of the file does not drop it.
 */
final class LinuxLock implements Closeable {
  private final Descriptor descriptor;

  private LinuxLock(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  static @Nullable LinuxLock tryAcquire(Location file, boolean shared) throws IOException {
    LinuxLock lock = new LinuxLock(Descriptor.open(file, shared ? O_RDONLY : O_RDWR | O_CREAT));
    long result = lock.set(shared ? F_RDLCK : F_WRLCK);
    if (result == 0) {
      return lock;
    }
    lock.descriptor.close();
    if (result != -Errno.EAGAIN && result != -Errno.EACCES) {
      Errno.check(result, file.path());
    }
    return null;
  }

  @Override
  public synchronized void close() throws IOException {
    // Closing alone is not enough: a child that is being started shares the descriptor for a while.
    try (descriptor) {
      if (descriptor.isOpen()) {
        descriptor.check(set(F_UNLCK));
      }
    }
  }

  private long set(short type) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      // Zeros in the other fields mean the whole file.
      MemorySegment flock = arena.allocate(FLOCK_BYTES, Long.BYTES);
      flock.set(ValueLayout.JAVA_SHORT, 0, type);
      return Syscall.FCNTL.call(descriptor.number(), F_OFD_SETLK, flock.address());
    }
  }
}

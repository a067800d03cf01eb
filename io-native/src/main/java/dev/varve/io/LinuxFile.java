package dev.varve.io;

import static dev.varve.io.LinuxAbi.IOVEC_BYTES;
import static dev.varve.io.LinuxAbi.POSIX_FADV_DONTNEED;
import static dev.varve.io.LinuxAbi.RWF_NOWAIT;
import static dev.varve.io.LinuxAbi.SEEK_END;
import static dev.varve.io.LinuxAbi.SYNC_FILE_RANGE_WRITE;

import java.io.IOException;
import java.nio.file.FileSystemException;
import org.jspecify.annotations.Nullable;

/** An open file on Linux. Reads and writes allocate nothing. */
final class LinuxFile implements OpenFile {
  private final Descriptor descriptor;
  private final int alignment;

  /** Some file systems refuse {@code RWF_NOWAIT}. */
  private volatile boolean mustWait;

  private LinuxFile(Descriptor descriptor, int alignment) {
    this.descriptor = descriptor;
    this.alignment = alignment;
  }

  static LinuxFile buffered(Descriptor descriptor) {
    return new LinuxFile(descriptor, 1);
  }

  static LinuxFile direct(Descriptor descriptor) {
    return new LinuxFile(descriptor, DirectReads.ALIGNMENT);
  }

  @Override
  public int read(long position, long address, int length) throws IOException {
    return transfer(Syscall.PREAD, position, address, length);
  }

  @Override
  public int readCached(long position, long address, int length) throws IOException {
    if (isDirect() || mustWait || length < IOVEC_BYTES) {
      return OpenFile.super.readCached(position, address, length);
    }
    Ranges.checkTransfer(position, length);
    // The kernel copies the iovec before it reads, so the iovec can lie in the target buffer.
    Memory.putLong(address, address);
    Memory.putLong(address + Long.BYTES, length);
    long result =
        Syscall.PREADV2.callIdempotent(descriptor.number(), address, 1, position, 0, RWF_NOWAIT);
    if (result >= 0 || result == -Errno.EAGAIN) {
      return (int) Math.max(0, result);
    }
    // This throws if the failure was not due to RWF_NOWAIT.
    int count = read(position, address, length);
    mustWait = true;
    return count;
  }

  @Override
  public int write(long position, long address, int length) throws IOException {
    int written = transfer(Syscall.PWRITE, position, address, length);
    if (written == 0 && length > 0) {
      throw new FileSystemException(descriptor.path().toString(), null, "Nothing was written");
    }
    return written;
  }

  @Override
  public long size() throws IOException {
    // All transfers are positional, so the descriptor's own offset is free to move.
    return descriptor.check(Syscall.LSEEK.call(descriptor.number(), 0, SEEK_END));
  }

  @Override
  public void allocate(long position, long length) throws IOException {
    if (length == 0) {
      return;
    }
    long result = Syscall.FALLOCATE.callIdempotent(descriptor.number(), 0, position, length);
    if (result != -Errno.EOPNOTSUPP) {
      descriptor.check(result);
    } else if (size() < position + length) {
      truncate(position + length);
    }
  }

  @Override
  public void truncate(long size) throws IOException {
    descriptor.check(Syscall.FTRUNCATE.call(descriptor.number(), size));
  }

  @Override
  public void sync() throws IOException {
    descriptor.check(Syscall.FDATASYNC.call(descriptor.number()));
  }

  @Override
  public void advise(Advice advice) {
    int code =
        switch (advice) {
          case DONT_NEED -> POSIX_FADV_DONTNEED;
        };
    try {
      descriptor.check(Syscall.FADVISE.call(descriptor.number(), 0, 0, code));
    } catch (IOException ignored) {
      // A hint that is refused changes no result.
    }
  }

  @Override
  public void startWriteBack(long position, long length) {
    // Pass no flag that waits. That would consume an error that the next sync must report.
    try {
      descriptor.check(
          Syscall.SYNC_FILE_RANGE.call(
              descriptor.number(), position, length, SYNC_FILE_RANGE_WRITE));
    } catch (IOException ignored) {
      // The sync will meet the same failure.
    }
  }

  @Override
  public boolean isDirect() {
    return alignment > 1;
  }

  @Override
  public int alignment() {
    return alignment;
  }

  @Override
  public @Nullable Mapping map() throws IOException {
    return LinuxMapping.tryMap(descriptor, size());
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }

  int descriptorNumber() throws IOException {
    return descriptor.number();
  }

  private int transfer(Syscall call, long position, long address, int length) throws IOException {
    Ranges.checkTransfer(position, length);
    long result = call.callIdempotent(descriptor.number(), address, length, position);
    return (int) descriptor.check(result);
  }
}

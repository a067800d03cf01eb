package dev.varve.internal.io;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.NoSpaceException;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Makes the current content of a file durable by writing it again in place, which needs no new
 * space. A sync alone is not enough: after a failed sync, the system treats the file's pages as
 * clean although the device lacks them.
 */
public final class Resync {
  private Resync() {}

  public static void run(FileSystem fileSystem, Path path, PagePool pool) throws IOException {
    Page page = pool.take();
    try (OpenFile file = fileSystem.open(path, FileSystem.Mode.WRITE)) {
      try {
        writeAgain(file, page);
      } catch (NoSpaceException copiesOnWrite) {
        file.sync();
        if (!matchesDevice(fileSystem, path, file, page)) {
          throw copiesOnWrite;
        }
        return;
      }
      file.sync();
    } finally {
      pool.release(page);
    }
  }

  private static void writeAgain(OpenFile file, Page page) throws IOException {
    for (long at = 0, size = file.size(); at < size; at += Page.BYTES) {
      int length = Transfers.readFully(file, at, page.address(), Page.BYTES);
      // Skip preallocated zeros. They may be a hole, and writing them would need space.
      while (length > 0 && Memory.getByte(page.address() + length - 1) == 0) {
        length--;
      }
      Transfers.writeFully(file, at, page.address(), length);
    }
  }

  private static boolean matchesDevice(FileSystem fileSystem, Path path, OpenFile cached, Page page)
      throws IOException {
    try (OpenFile device = fileSystem.open(path, FileSystem.Mode.READ_DIRECT)) {
      boolean matches = device.isDirect();
      for (long at = 0, size = cached.size(); matches && at < size; at += Page.BYTES) {
        int checksum = page.crc32c(0, Transfers.readFully(cached, at, page.address(), Page.BYTES));
        matches =
            checksum == page.crc32c(0, Transfers.readFully(device, at, page.address(), Page.BYTES));
      }
      return matches;
    }
  }
}

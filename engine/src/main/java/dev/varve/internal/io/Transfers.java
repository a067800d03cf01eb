package dev.varve.internal.io;

import dev.varve.io.Allocator;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;

/** Carries on after short reads and writes. */
public final class Transfers {
  private Transfers() {}

  /**
   * Opens a file to read what the device holds. Where the file system has no direct reads, it is
   * asked to drop its clean pages, which is all that can be done.
   */
  public static OpenFile openUncached(FileSystem fileSystem, Path path) throws IOException {
    OpenFile file = fileSystem.open(path, FileSystem.Mode.READ_DIRECT);
    try {
      if (!file.isDirect()) {
        file.advise(OpenFile.Advice.DONT_NEED);
      }
      return file;
    } catch (Throwable e) {
      Failures.closeQuietly(file);
      throw e;
    }
  }

  public static void writeFully(OpenFile file, long position, long address, int length)
      throws IOException {
    for (int done = 0; done < length; ) {
      done += file.write(position + done, address + done, length - done);
    }
  }

  /** Reads a range, with zeros beyond the end of the file and for each page that cannot be read. */
  public static void readWhatCanBe(OpenFile file, long position, long address, int length) {
    int read = 0;
    try {
      read = readFully(file, position, address, length);
    } catch (IOException unreadable) {
      int first = Allocator.ALIGNMENT - (int) (position % Allocator.ALIGNMENT);
      if (first < length) {
        readWhatCanBe(file, position, address, first);
        readWhatCanBe(file, position + first, address + first, length - first);
        return;
      }
    }
    Memory.fill(address + read, length - read, (byte) 0);
  }

  /** Reads {@code length} bytes unless the file ends first, and returns how many. */
  public static int readFully(OpenFile file, long position, long address, int length)
      throws IOException {
    int done = 0;
    while (done < length) {
      // A direct read can only go on from an aligned place.
      int from = done & -file.alignment();
      int end = from + file.read(position + from, address + from, length - from);
      if (end <= done && (end == from || position + done >= file.size())) {
        break;
      }
      done = Math.max(done, end);
    }
    return done;
  }
}

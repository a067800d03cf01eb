package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;

/**
 * A read-only file mapping. It copies bytes out and exposes no addresses, because a page fault
 * inside a checksum or a native codec would crash the JVM. The owner waits for all reads before
 * closing it.
 */
public interface Mapping extends Closeable {
  /**
   * Copies up to {@code length} bytes out and returns how many; 0 only at the end of the mapping.
   *
   * @throws IOException if the pages cannot be read, as after truncation or a device error
   */
  int read(long position, long address, int length) throws IOException;
}

package dev.varve.io;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An open descriptor. Addresses are those of {@link Memory}.
 *
 * <p>Calls may run concurrently, except {@link #close()}: the owner first waits for the others. Nor
 * may a write overlap {@link #allocate} or {@link #truncate}.
 */
public interface OpenFile extends Closeable {
  /** How the file's bytes will be used. Only a hint. */
  enum Advice {
    /** They will not be read soon, and may leave the page cache. */
    DONT_NEED
  }

  /** Reads up to {@code length} bytes and returns how many; 0 only at the end of the file. */
  int read(long position, long address, int length) throws IOException;

  /**
   * Like {@link #read}, but reads only what is in the page cache, which may be nothing. The rest of
   * the buffer is then undefined. If the system cannot tell what is cached, this waits for the
   * device.
   */
  default int readCached(long position, long address, int length) throws IOException {
    return isDirect() ? 0 : read(position, address, length);
  }

  /** Writes up to {@code length} bytes and returns how many, at least one. */
  int write(long position, long address, int length) throws IOException;

  long size() throws IOException;

  /**
   * Reserves disk space for a range where that is possible, and grows the file with zeros to hold
   * it. XFS needs the whole length to be free, even for parts that are already allocated.
   */
  void allocate(long position, long length) throws IOException;

  void truncate(long size) throws IOException;

  /**
   * Makes the data and size durable, whoever wrote them. The file may be open only for reading,
   * except on Windows, which then syncs nothing. After a failure, a later success proves nothing.
   */
  void sync() throws IOException;

  void advise(Advice advice);

  /**
   * Starts writing a range to the device without waiting for it, so that dirty pages do not pile up
   * for the sync. Only a hint: it makes nothing durable, and the sync reports any failure.
   */
  default void startWriteBack(long position, long length) {}

  /** Whether reads bypass the page cache. False after a fallback from direct reads. */
  boolean isDirect();

  /** Whether a {@link ReadRing} or {@link ReadQueue} can read it. */
  default boolean isOnDevice() {
    return true;
  }

  /** What position, address and length of a read must be multiples of: 1 to 4096. */
  int alignment();

  /** Maps the whole file for random reads, or returns null where that is not supported. */
  @Nullable Mapping map() throws IOException;
}

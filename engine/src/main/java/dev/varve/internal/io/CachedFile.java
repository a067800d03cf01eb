package dev.varve.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.CorruptionException;
import dev.varve.internal.memory.Page;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.io.Allocator;
import dev.varve.io.FileSystem;
import dev.varve.io.Mapping;
import dev.varve.io.OpenFile;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An immutable file that is opened when read, and closed when its descriptor is needed. */
public final class CachedFile implements AutoCloseable {
  /** A mapping is set up for random reads, and would fetch more than this a page at a time. */
  private static final int MAX_MAPPED_BYTES = 128 << 10;

  private final FileSystem fileSystem;
  private final DescriptorCache cache;
  private final Path path;
  private final ReadMode mode;
  private final Runnable onFallback;

  @GuardedBy("this")
  private @Nullable OpenFile file;

  private @Nullable Mapping mapping;

  @GuardedBy("this")
  private int readers;

  @GuardedBy("this")
  private boolean recentlyUsed;

  @GuardedBy("this")
  private boolean closed;

  /** {@code onFallback} runs when the file turns out to allow only buffered reads. */
  public CachedFile(
      FileSystem fileSystem, DescriptorCache cache, Path path, ReadMode mode, Runnable onFallback) {
    this.fileSystem = fileSystem;
    this.cache = cache;
    this.path = path;
    this.mode = mode;
    this.onFallback = onFallback;
  }

  public Path path() {
    return path;
  }

  /**
   * Reads a range into a page, and returns the offset in the page at which it starts. To align a
   * direct read, up to {@link Allocator#ALIGNMENT} more bytes are read at each end.
   *
   * @throws CorruptionException if the file is missing or ends before the range does
   */
  public int read(long position, int length, Page page) {
    try {
      OpenFile open = acquire();
      try {
        int lead = (int) position & (open.alignment() - 1);
        int span = (lead + length + open.alignment() - 1) & -open.alignment();
        Objects.checkIndex(span, Page.BYTES + 1);
        // The mapping cannot change while this thread counts as a reader.
        int read =
            mapping != null && length <= MAX_MAPPED_BYTES
                ? copy(mapping, position, page.address(), length)
                : Transfers.readFully(open, position - lead, page.address(), span);
        if (read < lead + length) {
          throw new CorruptionException(path, position, "the file ends too soon");
        }
        return lead;
      } finally {
        synchronized (this) {
          readers--; // Not by a call, which could fail.
        }
      }
    } catch (NoSuchFileException e) {
      throw new CorruptionException(path, 0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not read " + path + " at offset " + position, e);
    }
  }

  /**
   * Closes the file for good. No read may be in progress, but one that an {@code Error} has left in
   * a ring keeps the descriptor until it is released.
   */
  @Override
  public void close() {
    cache.closed(this);
    synchronized (this) {
      closed = true;
      if (readers == 0) {
        closeDescriptor();
      }
    }
  }

  /** Has the next read open the path again, once those in progress have ended. */
  public void reopen() {
    for (int attempt = 0; !closeIfIdle(); attempt++) {
      Waiting.backOff(attempt);
    }
  }

  /** Closes the descriptor unless it is in use, or was used since the last call. */
  synchronized boolean closeIfCold() {
    if (readers > 0 || recentlyUsed) {
      recentlyUsed = false;
      return false;
    }
    closeDescriptor();
    return true;
  }

  /** Opens the file if need be, and keeps it open until {@link #release}. */
  OpenFile acquire() throws IOException {
    try {
      return acquireOnce();
    } catch (IOException e) {
      // The application may have used up the descriptors that were left to it.
      if (e instanceof NoSuchFileException || !cache.closeIdle()) {
        throw e;
      }
      return acquireOnce();
    }
  }

  synchronized void release() {
    if (closed && readers == 1) {
      closeDescriptor();
    }
    readers--;
  }

  private synchronized boolean closeIfIdle() {
    recentlyUsed = false;
    return closeIfCold();
  }

  private OpenFile acquireOnce() throws IOException {
    OpenFile open;
    boolean opened;
    synchronized (this) {
      opened = file == null;
      open = file != null ? file : open();
      readers++;
      recentlyUsed = true;
    }
    if (opened) {
      try {
        cache.opened(this); // Outside this file's lock, since the cache takes it under its own.
      } catch (Throwable e) {
        synchronized (this) {
          readers--;
        }
        throw e;
      }
    }
    return open;
  }

  @GuardedBy("this")
  private OpenFile open() throws IOException {
    OpenFile opened =
        fileSystem.open(
            path, mode == ReadMode.DIRECT ? FileSystem.Mode.READ_DIRECT : FileSystem.Mode.READ);
    try {
      mapping = mode == ReadMode.MAPPED ? opened.map() : null;
    } catch (IOException | RuntimeException e) {
      Failures.closeQuietly(opened);
      throw e;
    }
    if (mode != ReadMode.BUFFERED && mapping == null && !opened.isDirect()) {
      onFallback.run();
    }
    file = opened;
    return opened;
  }

  @GuardedBy("this")
  private void closeDescriptor() {
    if (mapping != null) {
      Failures.closeQuietly(mapping);
      mapping = null;
    }
    if (file != null) {
      Failures.closeQuietly(file);
      file = null;
    }
  }

  private static int copy(Mapping mapping, long position, long address, int length)
      throws IOException {
    int done = 0;
    for (int read = -1; done < length && read != 0; done += read) {
      read = mapping.read(position + done, address + done, length - done);
    }
    return done;
  }
}

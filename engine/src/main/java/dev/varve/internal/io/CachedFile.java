package dev.varve.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.error.CorruptionException;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memory.Scratch;
import dev.varve.internal.scheduler.Waiting;
import dev.varve.internal.stats.SlowCalls;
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

/**
 * An immutable file that is opened on demand, and closed when another file needs its descriptor.
 *
 * <p>A read into a scratch buffer takes no lock: the buffer's pin keeps the file open. Other reads,
 * and any read that finds the file closed, increment a count under the file's lock.
 */
public final class CachedFile implements AutoCloseable {
  /**
   * Longer reads bypass the mapping. It has readahead turned off, so they would fetch one page at a
   * time.
   */
  private static final int MAX_MAPPED_BYTES = 128 << 10;

  private final FileSystem fileSystem;
  private final DescriptorCache cache;
  private final PagePool pool;
  private final ParkedReads parkedReads;
  private final Path path;
  private final ReadMode mode;
  private final Runnable onFallback;

  /**
   * Written under the lock. It is also null for a moment while {@link #closeIfCold} checks pins.
   */
  private volatile @Nullable OpenFile file;

  private @Nullable Mapping mapping;

  @GuardedBy("this")
  private int readers;

  private volatile boolean recentlyUsed;
  private volatile boolean isReopening;

  @GuardedBy("this")
  private boolean closed;

  /** {@code onFallback} runs when the file turns out to allow only buffered reads. */
  public CachedFile(
      FileSystem fileSystem,
      DescriptorCache cache,
      PagePool pool,
      ParkedReads parkedReads,
      Path path,
      ReadMode mode,
      Runnable onFallback) {
    this.fileSystem = fileSystem;
    this.cache = cache;
    this.pool = pool;
    this.parkedReads = parkedReads;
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
      if (page instanceof Scratch scratch) {
        scratch.pin.file = this;
        try {
          OpenFile open = file;
          if (open != null) {
            if (!recentlyUsed) {
              recentlyUsed = true;
            }
            return read(open, position, length, page);
          }
        } finally {
          scratch.pin.file = null;
        }
      }
      OpenFile open = acquire();
      try {
        return read(open, position, length, page);
      } finally {
        synchronized (this) {
          readers--; // Not release(), since a call can overflow the stack.
        }
      }
    } catch (NoSuchFileException e) {
      throw new CorruptionException(path, 0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not read " + path + " at offset " + position, e);
    }
  }

  /**
   * Closes the file for good. No read may be in progress. If an {@code Error} has left one in a
   * ring, the descriptor stays open until that read is released.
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

  /** Closes the descriptor once no read is using it, so that the next read opens the path again. */
  public void reopen() {
    for (int attempt = 0; !closeIfIdle(); attempt++) {
      isReopening = true;
      Waiting.backOff(attempt);
    }
    isReopening = false;
  }

  /** Closes the descriptor unless it is in use, or was used since the last call. */
  synchronized boolean closeIfCold() {
    if (readers > 0 || recentlyUsed) {
      recentlyUsed = false;
      return false;
    }
    OpenFile open = file;
    file = null;
    try {
      if (open != null && pool.isPinned(this)) {
        return false;
      }
      close(open);
      open = null;
      return true;
    } finally {
      file = open;
    }
  }

  /** Opens the file if need be, and keeps it open until {@link #release}. */
  OpenFile acquire() throws IOException {
    try {
      return acquireOnce();
    } catch (IOException e) {
      // The process may be out of descriptors, so close the idle ones and try once more.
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

  /** The caller keeps the file open, so the mapping cannot change. */
  private int read(OpenFile open, long position, int length, Page page) throws IOException {
    int lead = (int) position & (open.alignment() - 1);
    int span = (lead + length + open.alignment() - 1) & -open.alignment();
    Objects.checkIndex(span, page.bytes() + 1);
    long start = SlowCalls.startPart();
    int read = 0;
    if (mapping != null && length <= MAX_MAPPED_BYTES) {
      read = copy(mapping, position, page.address(), length);
    } else {
      if (mayPark() && !HeldFiles.isDeleted(open)) {
        read = parkedReads.tryRead(open, position - lead, page.address(), span);
      }
      if (read < lead + length) {
        read = Transfers.readFully(open, position - lead, page.address(), span);
      }
    }
    SlowCalls.blame(SlowCalls.Cause.DEVICE_READS, start, 1);
    if (read < lead + length) {
      throw new CorruptionException(path, position, "the file ends too soon");
    }
    return lead;
  }

  /**
   * Whether this read may park. Thousands can be parked at once, so parking stops while descriptors
   * are short, and while {@link #reopen} waits for the file to be idle.
   */
  private boolean mayPark() {
    return Thread.currentThread().isVirtual() && !isReopening && cache.isWithinLimit();
  }

  private synchronized boolean closeIfIdle() {
    recentlyUsed = false;
    return closeIfCold();
  }

  private OpenFile acquireOnce() throws IOException {
    OpenFile known;
    synchronized (this) {
      known = file;
      readers++;
      recentlyUsed = true;
    }
    try {
      return known != null ? known : open();
    } catch (Throwable e) {
      synchronized (this) {
        readers--;
      }
      throw e;
    }
  }

  /**
   * Makes its system calls outside the lock. Threads that meet here each open the file, and all but
   * one close it again. The caller counts as a reader, so nobody closes the one that is kept.
   */
  private OpenFile open() throws IOException {
    OpenFile own =
        fileSystem.open(
            path, mode == ReadMode.DIRECT ? FileSystem.Mode.READ_DIRECT : FileSystem.Mode.READ);
    Mapping ownMapping = null;
    boolean isKept = false;
    try {
      ownMapping = mode == ReadMode.MAPPED ? own.map() : null;
      if (mode != ReadMode.BUFFERED && ownMapping == null && !own.isDirect()) {
        onFallback.run();
      }
      synchronized (this) {
        OpenFile other = file;
        if (other != null) {
          return other;
        }
        mapping = ownMapping;
        file = own;
        isKept = true;
      }
      cache.opened(this); // Outside this file's lock, since the cache takes it under its own.
      return own;
    } finally {
      if (!isKept) {
        if (ownMapping != null) {
          Failures.closeQuietly(ownMapping);
        }
        Failures.closeQuietly(own);
      }
    }
  }

  @GuardedBy("this")
  private void closeDescriptor() {
    close(file);
    file = null;
  }

  @GuardedBy("this")
  private void close(@Nullable OpenFile open) {
    if (mapping != null) {
      Failures.closeQuietly(mapping);
      mapping = null;
    }
    if (open != null) {
      Failures.closeQuietly(open);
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

package dev.varve.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.scheduler.Probes;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.ReadQueue;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Lets the virtual threads of one budget park while the device reads for them, since a system call
 * would hold their carrier. Its {@link ReadPoller}s start when a read first needs them.
 */
public final class ParkedReads implements AutoCloseable {
  /** A poller does only a fraction of the work of a read, so one can serve several cores. */
  private static final int CORES_PER_POLLER = 4;

  private final FileSystem fileSystem;
  private final int cores = Runtime.getRuntime().availableProcessors();
  private final AtomicReferenceArray<@Nullable ReadPoller> pollers =
      new AtomicReferenceArray<>(Math.ceilDiv(cores, CORES_PER_POLLER));

  /** A poller whose thread has yet to start. */
  @GuardedBy("this")
  private @Nullable ReadPoller unstarted;

  private volatile boolean isRefused;

  public ParkedReads(FileSystem fileSystem) {
    this.fileSystem = fileSystem;
  }

  /**
   * Reads from the page cache, or else parks until the device has answered. Returns too few bytes,
   * or none, if io_uring is unavailable or the read fails. The caller then makes a plain read,
   * which gets the bytes or reports the failure.
   */
  int tryRead(OpenFile file, long position, long address, int length) throws IOException {
    int place = Probes.place(0, pollers.length());
    ReadPoller poller = pollers.get(place);
    if (!file.isOnDevice() || (poller == null ? isRefused : poller.hasEnded())) {
      return 0;
    }
    if (file.readCached(position, address, length) == length) {
      return length;
    }
    poller = poller != null ? poller : start(place);
    return poller == null ? 0 : poller.read(file, position, address, length);
  }

  /** Ends the threads. No read may be in progress. */
  @Override
  public synchronized void close() {
    if (unstarted != null) {
      unstarted.close();
    }
    for (int place = 0; place < pollers.length(); place++) {
      ReadPoller poller = pollers.get(place);
      if (poller != null) {
        poller.close();
      }
    }
  }

  private synchronized @Nullable ReadPoller start(int place) {
    ReadPoller poller = pollers.get(place);
    if (poller != null || isRefused) {
      return poller;
    }
    poller = unstarted != null ? unstarted : open();
    if (poller != null) {
      unstarted = poller;
      poller.start();
      pollers.set(place, poller);
      unstarted = null;
    }
    return poller;
  }

  private @Nullable ReadPoller open() {
    ReadQueue queue;
    try {
      queue = fileSystem.openQueue();
    } catch (IOException outOfDescriptors) {
      return null; // A later read may have more luck.
    }
    if (queue == null) {
      isRefused = true;
      return null;
    }
    try {
      return new ReadPoller(queue, Math.ceilDiv(cores, pollers.length()));
    } catch (Throwable e) {
      Failures.closeQuietly(queue);
      throw e;
    }
  }
}

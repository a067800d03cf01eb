package dev.varve.internal.memory;

import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Patience;
import dev.varve.internal.scheduler.Probes;
import dev.varve.internal.scheduler.Scheduler;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Scratch} buffers of one size. They keep their pages between reads, so a read takes one
 * with a compare-and-set and gives it back with a store.
 *
 * <p>A read that finds none joins a line. The first in line adds a page or, at the limit, sleeps
 * until a buffer comes back. The last or the first page goes back to the pool if it is idle when
 * the pool needs one.
 */
@SuppressWarnings("ReferenceEquality")
final class ScratchBuffers {
  /** More than a device takes at once. It bounds the scans of all buffers and of their pins. */
  private static final int MAX_BUFFERS = 1024;

  /** With so many, pages come and go equally often when about half the buffers are in use. */
  private static final int PROBES = 16;

  private static final VarHandle IN_USE = inUse();

  private final PagePool pool;
  private final int bufferBytes;
  private final int perPage;
  private final int limit;
  private final Mutex line = new Mutex(true);

  /** Replaced under the pool's lock. It has every buffer that is in use. */
  private volatile Scratch[] buffers = {};

  ScratchBuffers(PagePool pool, int bufferBytes, int maxPages) {
    this.pool = pool;
    this.bufferBytes = bufferBytes;
    perPage = Page.BYTES / bufferBytes;
    limit = Math.min(MAX_BUFFERS, maxPages * perPage);
  }

  int limit() {
    return limit;
  }

  boolean pinsFile(Object file) {
    for (Scratch buffer : buffers) {
      if (buffer.pin.file == file) {
        return true;
      }
    }
    return false;
  }

  boolean pinsBlock(long firstReference, long lastReference) {
    for (Scratch buffer : buffers) {
      if (buffer.pin.isWithin(firstReference, lastReference)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Takes a buffer. A newcomer may pass the line while its first thread is waking up, which keeps
   * the cores busy. It may not pass a thread that has already looked and found none, so nobody
   * starves.
   */
  Scratch take() {
    Scratch buffer = line.isLocked() ? null : probe();
    return buffer != null ? buffer : takeInLine();
  }

  void wakeFirstInLine() {
    LockSupport.unpark(line.owner);
  }

  /**
   * Gives the pool a page that no read is using. It tries two, since a lone reader may be on the
   * last page whenever the pool asks. The caller holds the pool's lock.
   */
  boolean trim(int pagesToKeep) {
    int last = buffers.length - perPage;
    return last >= pagesToKeep * perPage && (trimPageAt(last) || (last > 0 && trimPageAt(0)));
  }

  private boolean trimPageAt(int first) {
    Scratch[] all = buffers;
    int end = first;
    try {
      while (end < first + perPage && tryClaim(all[end])) {
        end++;
      }
      if (end < first + perPage) {
        return false;
      }
      Scratch[] fewer = Arrays.copyOf(all, all.length - perPage);
      System.arraycopy(all, end, fewer, first, all.length - end);
      pool.release(all[first].whole);
      buffers = fewer;
      // Leave them marked as in use for good, since a reader may still have the old array.
      end = first;
      return true;
    } finally {
      while (end > first) {
        all[--end].isInUse = false;
      }
      wakeFirstInLine(); // It may have found these taken.
    }
  }

  private @Nullable Scratch probe() {
    Scratch[] all = buffers;
    for (int probe = 0; probe < PROBES && all.length > 0; probe++) {
      Scratch buffer = all[Probes.place(probe, all.length)];
      if (tryClaim(buffer)) {
        return buffer;
      }
    }
    return null;
  }

  private Scratch takeInLine() {
    Thread self = Thread.currentThread();
    Scratch buffer = null;
    try {
      try {
        line.acquire(Patience.uninterruptible(Scheduler.FOREVER));
        for (buffer = probe(); buffer == null; ) {
          buffer = buffers.length < limit ? grow() : scan();
          if (buffer == null) {
            line.parkOwner();
          }
        }
      } finally {
        if (line.owner == self) {
          line.owner = null;
        }
        line.wakeNext();
      }
      return buffer;
    } catch (Throwable e) {
      if (buffer != null) {
        buffer.isInUse = false;
      }
      throw e;
    }
  }

  private @Nullable Scratch scan() {
    for (Scratch buffer : buffers) {
      if (tryClaim(buffer)) {
        return buffer;
      }
    }
    return null;
  }

  /** Adds a page, and returns one of its buffers. */
  private Scratch grow() {
    Page page = pool.take();
    synchronized (pool) {
      try {
        int first = buffers.length;
        Scratch[] more = Arrays.copyOf(buffers, first + perPage);
        for (int i = 0; i < perPage; i++) {
          more[first + i] = new Scratch(page, i * bufferBytes, bufferBytes);
        }
        more[first].isInUse = true;
        buffers = more;
        return more[first];
      } catch (Throwable e) {
        pool.release(page);
        throw e;
      }
    }
  }

  private static boolean tryClaim(Scratch buffer) {
    return !buffer.isInUse && IN_USE.compareAndSet(buffer, false, true);
  }

  private static VarHandle inUse() {
    try {
      return MethodHandles.lookup().findVarHandle(Scratch.class, "isInUse", boolean.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Scratch has no such field", e);
    }
  }
}

package dev.varve.internal.io;

import dev.varve.internal.scheduler.Waiting;
import dev.varve.io.OpenFile;
import dev.varve.io.ReadQueue;
import dev.varve.io.ReadRequest;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that makes the reads of parked threads through one {@link ReadQueue}.
 *
 * <p>A reader pushes its read on the inbox, wakes the poller if that sleeps, and parks. The poller
 * takes the whole inbox, submits it with one system call, and unparks each reader as its read ends.
 * Nobody takes a lock or has a timeout.
 *
 * <p>Waking two threads can take as long as a fast device does. So while the device is fast and
 * there are no more reads than carriers, one read at a time is made in place, and holds its
 * carrier.
 *
 * <p>A reader never leaves while the kernel may write to its memory, whether it is interrupted or
 * meets an {@code Error}. The poller keeps its state in fields, and repeats a step that has failed.
 */
@SuppressWarnings("ReferenceEquality")
final class ReadPoller implements AutoCloseable {
  /** The pause after an {@code Error}, which is likely to recur at once. */
  private static final long RETRY_NANOS = 1_000_000;

  /**
   * Even on a fast device one read in this many parks, since other threads may need its carrier.
   */
  private static final int READS_PER_PARK = 64;

  /** For a read slower than this, two wake-ups cost little and a blocked carrier costs much. */
  private static final long MAX_FAST_NANOS = 250_000;

  private static final AtomicIntegerFieldUpdater<ReadPoller> IN_PLACE =
      AtomicIntegerFieldUpdater.newUpdater(ReadPoller.class, "readsInPlace");

  private static final class Read extends ReadRequest {
    final @Nullable Thread reader;
    @Nullable Read next;

    // The poller sets isTaken and then checks isAbandoned. A reader that fails does the reverse, so
    // at least one of them sees the other.
    volatile boolean isTaken;
    volatile boolean isAbandoned;

    volatile boolean isDone;

    Read(@Nullable Thread reader) {
      this.reader = reader;
    }
  }

  /** Put in the inbox to show that the poller takes no more reads. */
  private static final Read ENDED = new Read(null);

  private final ReadQueue queue;
  private final int carriers;
  private final Thread thread;

  /** The newest read that the poller has not seen, which leads to the older ones. */
  private final AtomicReference<@Nullable Read> inbox = new AtomicReference<>();

  /** Incremented before and after each wait of the poller, so it is odd while the poller sleeps. */
  private volatile long naps;

  /**
   * The last value of {@link #naps} for which a reader has woken the poller. It is set after the
   * wake-up, which may fail.
   */
  private volatile long endedNap;

  private volatile boolean isEnding;

  /**
   * The reads in progress. An {@code Error} may leave it too high, which only makes more reads
   * park.
   */
  private final AtomicInteger reads = new AtomicInteger();

  /** 1 while a read is being made in place, and otherwise 0. */
  private volatile int readsInPlace;

  // Hints that readers share without a lock.
  private boolean wasFast = true;
  private int turnsInPlace;

  // The rest is the poller's own.
  private @Nullable Read firstWaiting;
  private @Nullable Read lastWaiting;
  private @Nullable Read toUnpark;
  private int inQueue;

  ReadPoller(ReadQueue queue, int carriers) {
    this.carriers = carriers;
    this.queue = queue;
    thread =
        Thread.ofPlatform()
            .daemon()
            .inheritInheritableThreadLocals(false)
            .name("varve-reads")
            .unstarted(this::run);
  }

  void start() {
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  /** Whether its queue has failed, or it is closed. */
  boolean hasEnded() {
    return isEnding;
  }

  /** As {@link OpenFile#read}, but it may also return 0 for a failure. */
  int read(OpenFile file, long position, long address, int length) throws IOException {
    long startNanos = System.nanoTime();
    boolean hasCarrier = reads.incrementAndGet() <= carriers;
    try {
      if (hasCarrier && wasFast && IN_PLACE.compareAndSet(this, 0, 1)) {
        try {
          if (++turnsInPlace % READS_PER_PARK != 0) {
            return file.read(position, address, length);
          }
        } finally {
          readsInPlace = 0;
        }
      }
      return readParked(file, position, address, length);
    } finally {
      reads.decrementAndGet();
      wasFast = System.nanoTime() - startNanos < MAX_FAST_NANOS;
    }
  }

  /** Keeps the interrupt flag. */
  int readParked(OpenFile file, long position, long address, int length) {
    Read read = new Read(Thread.currentThread());
    read.set(file, position, address, length);
    boolean isInterrupted = false;
    try {
      do {
        read.next = inbox.get();
        if (read.next == ENDED) {
          return 0;
        }
      } while (!inbox.compareAndSet(read.next, read));
      wake();
      while (!read.isDone) {
        isInterrupted |= Thread.interrupted();
        LockSupport.park(this);
      }
      return read.bytesRead();
    } catch (Throwable e) {
      read.isAbandoned = true;
      while (read.isTaken && !read.isDone) {
        // Spin, since any call could fail again. The poller has its own thread, so the read ends.
      }
      throw e;
    } finally {
      if (isInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** No read may be in progress. If it throws, it can be repeated. */
  @Override
  public void close() {
    isEnding = true;
    if (thread.isAlive()) {
      queue.wake();
      Waiting.join(thread);
    }
    Failures.closeQuietly(queue);
  }

  private void wake() {
    long nap = naps;
    if ((nap & 1) != 0 && endedNap != nap) {
      queue.wake();
      endedNap = nap;
    }
  }

  private void run() {
    for (boolean hasFailed = false; ; hasFailed = true) {
      try {
        if (hasFailed) {
          Waiting.park(RETRY_NANOS);
        }
        while (!isEnding) {
          serve();
        }
        end();
        return;
      } catch (Throwable triedAgain) {
        // The thread must go on, since parked readers would otherwise wait for ever.
      }
    }
  }

  private void serve() {
    unparkEnded();
    takeInbox(null);
    addWaiting();
    long awake = naps;
    naps = awake + 1;
    try {
      // Check again before sleeping, since the last poll may have consumed a wake-up.
      if (inbox.get() == null && !isEnding) {
        queue.await();
      }
    } catch (IOException broken) {
      isEnding = true;
    } finally {
      naps = awake + 2;
    }
  }

  /** Stops the queue and unparks every reader, whether or not its read has been made. */
  private void end() {
    takeInbox(ENDED);
    queue.stop();
    unparkEnded();
    addWaiting();
  }

  private void takeInbox(@Nullable Read replacement) {
    Read newest = inbox.getAndSet(replacement);
    if (newest == null || newest == ENDED) {
      return;
    }
    Read oldest = null;
    for (Read read = newest; read != null; ) {
      Read older = read.next;
      read.next = oldest;
      oldest = read;
      read = older;
    }
    if (lastWaiting == null) {
      firstWaiting = oldest;
    } else {
      lastWaiting.next = oldest;
    }
    lastWaiting = newest;
  }

  private void addWaiting() {
    for (Read read = firstWaiting; read != null && inQueue < ReadQueue.DEPTH; read = firstWaiting) {
      read.isTaken = true;
      if (!read.isDone && !read.isAbandoned && !isEnding && tryAdd(read)) {
        inQueue++;
      } else {
        read.isDone = true;
        LockSupport.unpark(read.reader);
      }
      firstWaiting = read.next;
      lastWaiting = firstWaiting == null ? null : lastWaiting;
      read.next = null;
    }
  }

  private boolean tryAdd(Read read) {
    try {
      queue.add(read);
      return true;
    } catch (IOException leftToAPlainRead) {
      return false;
    }
  }

  private void unparkEnded() {
    while (true) {
      Read read = toUnpark != null ? toUnpark : (Read) queue.poll();
      if (read == null) {
        return;
      }
      inQueue -= toUnpark == null ? 1 : 0;
      toUnpark = read;
      read.isDone = true;
      LockSupport.unpark(read.reader);
      toUnpark = null;
    }
  }
}

package dev.varve.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.scheduler.Clock;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the files that compaction has replaced. It limits the rate, because a burst of discards
 * can stall the device. The next open deletes whatever a crash has left.
 */
public final class Trash implements AutoCloseable {
  private static final double BURST_BYTES = 64 << 20;
  private static final double BYTES_PER_SECOND = 256 << 20;

  /** The pace also rises with the backlog, by enough to clear it in this time. */
  private static final double BACKLOG_SECONDS = 4;

  private record Doomed(Path file, long bytes) {}

  private final StoreDirectory directory;
  private final Clock clock;

  /**
   * A linked queue, because {@code ArrayDeque} loses its content if the heap runs out as it grows.
   */
  @GuardedBy("this")
  private final Queue<Doomed> waiting = new ConcurrentLinkedQueue<>();

  @GuardedBy("this")
  private long waitingBytes;

  @GuardedBy("this")
  private double creditBytes = BURST_BYTES;

  @GuardedBy("this")
  private long creditedAtNanos;

  @GuardedBy("this")
  private int deleting;

  public Trash(StoreDirectory directory, Clock clock) {
    this.directory = directory;
    this.clock = clock;
    creditedAtNanos = clock.nanoTime();
  }

  /** Deletes a file now if the pace allows, and else in a later {@link #deleteSome}. */
  public void add(Path file, long bytes) {
    synchronized (this) {
      waiting.add(new Doomed(file, bytes));
      waitingBytes += bytes;
    }
    deleteSome();
  }

  public void deleteSome() {
    delete(false);
  }

  /** Deletes all waiting files at once, for when space matters more than the rate. */
  public void deleteAll() {
    delete(true);
  }

  public synchronized boolean isEmpty() {
    return waiting.isEmpty() && deleting == 0;
  }

  @Override
  public void close() {
    deleteAll();
  }

  private void delete(boolean all) {
    for (Path file = take(all); file != null; file = take(all)) {
      try {
        directory.discard(file);
      } finally {
        synchronized (this) {
          deleting--;
        }
      }
    }
  }

  private synchronized @Nullable Path take(boolean regardless) {
    if (waiting.isEmpty()) {
      return null;
    }
    long now = clock.nanoTime();
    double rate = BYTES_PER_SECOND + waitingBytes / BACKLOG_SECONDS;
    creditBytes =
        Math.min(
            Math.max(BURST_BYTES, rate / 4), creditBytes + rate * (now - creditedAtNanos) / 1e9);
    creditedAtNanos = now;
    if (creditBytes <= 0 && !regardless) {
      return null;
    }
    Doomed next = waiting.remove();
    waitingBytes -= next.bytes;
    creditBytes -= regardless ? 0 : next.bytes;
    deleting++;
    return next.file;
  }
}

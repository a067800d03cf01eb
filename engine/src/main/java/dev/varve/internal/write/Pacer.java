package dev.varve.internal.write;

import dev.varve.internal.scheduler.Clock;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Slows a store's writers to the rate of its flushes and compactions, in pauses of about a
 * millisecond, long before they would have to stop. It has one {@link Throttle} for each of the
 * two. All sizes are in bytes of memtables.
 */
public final class Pacer {
  /** Flushes are behind once this many write buffers wait. One is always being filled. */
  private static final double ALLOWED_BUFFERS = 1.25;

  /** The band is narrow, so that each flush takes one memtable and ends before a third fills up. */
  private static final double FLUSH_BAND = 0.4;

  /** The least allowance for compaction. A small keyspace's own would be less than one memtable. */
  private static final double LEAST_DEBT_BUFFERS = 4;

  private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** Time lost to oversleeping or to other threads is made up for, up to this much. */
  private static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Writers keep moving even if nothing has been paid off yet. */
  private static final long MAX_NANOS_PER_QUANTUM = TimeUnit.MILLISECONDS.toNanos(20);

  /**
   * If writers were silent for longer, the background may have been idle, so the interval is not
   * used.
   */
  private static final long MAX_SILENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * Where the background work stands.
   *
   * @param flushedSequence the last write in the tables that the figures are for
   * @param flushProgressBytes how much of the frozen memtables has been written out
   * @param debtBytes 0 unless a compaction is due
   */
  public record Backlog(
      long flushedSequence, double flushProgressBytes, double debtBytes, double allowanceBytes) {}

  private final Clock clock;
  private final long bufferBytes;
  private final long quantumBytes;
  private volatile @Nullable Backlog backlog;
  private volatile boolean pausing;
  private volatile long resumeAtNanos;

  // Guarded by the write lock.
  private final Throttle flushes = new Throttle(FLUSH_BAND);
  private final Throttle compactions = new Throttle(1);
  private long unpacedBytes;
  private long lastNanos;

  public Pacer(Clock clock, long bufferBytes) {
    this.clock = clock;
    this.bufferBytes = bufferBytes;
    quantumBytes = Math.clamp(bufferBytes / 64, 1 << 10, 16 << 10);
    lastNanos = clock.nanoTime();
    resumeAtNanos = lastNanos;
  }

  /** Null stops the pacing: waiting cannot help work that is failing. */
  public void report(@Nullable Backlog latest) {
    backlog = latest;
  }

  /** Ends a pause early, since there is nothing to wait for. */
  public void resume() {
    pausing = false;
  }

  /** How long the next write must wait. */
  public long pauseNanos() {
    return pausing ? Math.max(0, resumeAtNanos - clock.nanoTime()) : 0;
  }

  /** Counts a write, and returns whether it is time to {@link #adjust}. */
  public boolean count(long bytes) {
    unpacedBytes += bytes;
    return unpacedBytes >= quantumBytes;
  }

  /** Works out what the writes since the last call must wait, given the memtables as they are. */
  public void adjust(long flushedSequence, long activeBytes, long frozenBytes) {
    Backlog known = backlog;
    if (known != null && known.flushedSequence() != flushedSequence) {
      return; // A flush has just ended, and its report is on the way.
    }
    long now = clock.nanoTime();
    double nanosPerByte = known == null ? 0 : nanosPerByte(known, now, activeBytes, frozenBytes);
    long due =
        (long)
            (unpacedBytes * Math.min(nanosPerByte, (double) MAX_NANOS_PER_QUANTUM / quantumBytes));
    long owed =
        pausing ? resumeAtNanos - lastNanos : Math.min(resumeAtNanos - lastNanos, MIN_PAUSE_NANOS);
    resumeAtNanos = due == 0 ? now : lastNanos + Math.max(owed, -SLACK_NANOS) + due;
    pausing = resumeAtNanos - now >= MIN_PAUSE_NANOS;
    lastNanos = now;
    unpacedBytes = 0;
  }

  private double nanosPerByte(Backlog known, long now, long activeBytes, long frozenBytes) {
    long elapsed = now - resumeAtNanos > MAX_SILENCE_NANOS ? -1 : now - lastNanos;
    double unflushed = activeBytes + frozenBytes;
    return Math.max(
        flushes.nanosPerByte(
            unpacedBytes,
            elapsed,
            frozenBytes > 0,
            unflushed - known.flushProgressBytes(),
            ALLOWED_BUFFERS * bufferBytes),
        compactions.nanosPerByte(
            unpacedBytes,
            elapsed,
            known.debtBytes() > 0,
            known.debtBytes() + unflushed,
            Math.max(known.allowanceBytes(), LEAST_DEBT_BUFFERS * bufferBytes)));
  }
}

package dev.varve.internal.scheduler;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the engine from starting work while the heap is full.
 *
 * <p>Code that runs for the first time links lambdas and initializes classes, the JDK's too. If
 * that meets an {@code OutOfMemoryError}, the JVM remembers the failure for good. So a megabyte is
 * kept softly reachable. The JVM gives it up before it throws, which leaves room for the work in
 * hand, and new work starts only once the megabyte can be had again.
 */
public final class Headroom {
  /** The megabyte is held in pieces, since a collector may find no room for one large array. */
  private static final int PIECES = 8;

  private static final int PIECE_BYTES = 128 << 10;

  /** Each attempt that fails costs a full collection, so the background spaces its attempts. */
  private static final long RETRY_NANOS = 100_000_000;

  private static volatile @Nullable SoftReference<byte[][]> spare;

  @GuardedBy("Headroom.class")
  private static @Nullable OutOfMemoryError lastFailure;

  @GuardedBy("Headroom.class")
  private static long failedAtNanos;

  private Headroom() {}

  /** Throws {@code OutOfMemoryError} if the heap is full. Otherwise it costs a few loads. */
  public static void require() {
    if (!isHeld()) {
      renew(0);
    }
  }

  /**
   * Like {@link #require}, for work that retries by itself. It may keep throwing for a short while
   * after the heap has been freed.
   */
  public static void requireInBackground() {
    if (!isHeld()) {
      renew(RETRY_NANOS);
    }
  }

  private static boolean isHeld() {
    SoftReference<byte[][]> known = spare;
    return known != null && known.get() != null;
  }

  @SuppressWarnings("StaticAssignmentOfThrowable") // A full heap has no room for a new error.
  private static synchronized void renew(long retryNanos) {
    if (isHeld()) {
      return;
    }
    if (lastFailure != null && System.nanoTime() - failedAtNanos < retryNanos) {
      throw lastFailure;
    }
    try {
      spare = new SoftReference<>(new byte[PIECES][PIECE_BYTES]);
      lastFailure = null;
    } catch (OutOfMemoryError e) {
      failedAtNanos = System.nanoTime();
      lastFailure = e;
      throw e;
    }
  }
}

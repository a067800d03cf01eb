package dev.varve.internal.scheduler;

/**
 * Where a thread looks for a free place in a table that threads share. Its places are always the
 * same, so it mostly finds its own cache lines again, and they are unrelated to those of other
 * threads, so a table that is half full takes two probes whatever its size.
 */
public final class Probes {
  /** 2^64 over the golden ratio, whose multiples lie evenly apart. */
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private Probes() {}

  /** The index of the current thread's probe with that number, counted from 0. */
  public static int place(int probe, int size) {
    long spread = (Thread.currentThread().threadId() + ((long) probe << 32)) * GOLDEN;
    // Threads with consecutive ids start far apart. After that, they must not follow each other.
    long hash = probe == 0 ? spread : ((spread >>> 32) ^ spread) * GOLDEN;
    return (int) (((hash >>> 32) * size) >>> 32);
  }
}

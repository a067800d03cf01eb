package dev.varve.internal.scheduler;

/**
 * Chooses where a thread looks for a free slot in a table that threads share. A thread always
 * probes the same sequence of slots, so it usually finds its own cache lines again. The sequences
 * of different threads are unrelated, so a half-full table takes two probes on average.
 */
public final class Probes {
  /** 2^64 over the golden ratio, whose multiples lie evenly apart. */
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private Probes() {}

  /** The index of the current thread's probe with that number, counted from 0. */
  public static int place(int probe, int size) {
    long spread = (Thread.currentThread().threadId() + ((long) probe << 32)) * GOLDEN;
    // The first probe spreads consecutive ids far apart. Later probes are hashed again, so that two
    // threads that collide once do not keep colliding.
    long hash = probe == 0 ? spread : ((spread >>> 32) ^ spread) * GOLDEN;
    return (int) (((hash >>> 32) * size) >>> 32);
  }
}

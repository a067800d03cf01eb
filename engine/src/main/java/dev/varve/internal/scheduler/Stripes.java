package dev.varve.internal.scheduler;

/** Spreads threads over copies of some state, so that a copy tends to stay in one core's cache. */
public final class Stripes {
  /** The copies of what a commit changes. Only one commit runs at a time, so a few are enough. */
  public static final int PER_COMMIT = 4;

  private Stripes() {}

  /** The calling thread's copy among {@code count}, which is a power of two. */
  public static int own(int count) {
    return (int) Thread.currentThread().threadId() & (count - 1);
  }
}

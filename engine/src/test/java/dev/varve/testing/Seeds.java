package dev.varve.testing;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * The one switch between the short and the long form of the seeded tests.
 *
 * <ul>
 *   <li>By default a test runs a few fixed seeds.
 *   <li>With {@code -Dvarve.test.seconds=N} it runs fresh seeds for its share of that time.
 *   <li>With {@code -Dvarve.test.seed=S} it runs that seed alone.
 * </ul>
 */
public final class Seeds {
  private static final String SECONDS = "varve.test.seconds";
  private static final String SEED = "varve.test.seed";

  /** A test of one seed. */
  @FunctionalInterface
  public interface Trial {
    void run(long seed) throws Exception;
  }

  private Seeds() {}

  public static boolean isLongForm() {
    return System.getProperty(SECONDS) != null && !isReplay();
  }

  /** Whether one seed runs alone, and so cannot be expected to reach every rare event. */
  public static boolean isReplay() {
    return System.getProperty(SEED) != null;
  }

  /**
   * Runs a trial for each seed. A failure names its seed.
   *
   * @param count how many seeds the short form runs, and the long form at least
   * @param share the part of the long form's time to use
   */
  public static void forEach(int count, double share, Trial trial) {
    if (isReplay()) {
      run(trial, Long.parseLong(System.getProperty(SEED)));
    } else if (isLongForm()) {
      double seconds = share * Long.parseLong(System.getProperty(SECONDS));
      long deadline = System.nanoTime() + (long) (seconds * TimeUnit.SECONDS.toNanos(1));
      for (long done = 0; done < count || System.nanoTime() - deadline < 0; done++) {
        run(trial, ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
      }
    } else {
      LongStream.rangeClosed(1, count).forEach(seed -> run(trial, seed));
    }
  }

  private static void run(Trial trial, long seed) {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    thread.setName(name + ", seed " + seed); // For the thread dump of a trial that hangs.
    try {
      trial.run(seed);
    } catch (Exception | AssertionError e) {
      throw new AssertionError("Replay with -D" + SEED + "=" + seed + "\n" + e, e);
    } finally {
      thread.setName(name);
    }
  }
}

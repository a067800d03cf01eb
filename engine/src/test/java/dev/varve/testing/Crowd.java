package dev.varve.testing;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.random.RandomGenerator;

/**
 * Real threads that repeat steps. Work is counted and never timed, so a slow machine does it all.
 */
public final class Crowd {
  private static final Duration HANG = Duration.ofMinutes(4);

  /** One round of a thread's work. */
  @FunctionalInterface
  public interface Step {
    void run(RandomGenerator random) throws Exception;
  }

  private final SplittableRandom seeds;
  private final List<Thread> leaders = new ArrayList<>();
  private final List<Thread> followers = new ArrayList<>();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private volatile boolean over;

  public Crowd(long seed) {
    seeds = new SplittableRandom(seed);
  }

  /** As {@link Seeds#forEach}, and a trial that hangs fails. */
  public static void forEachSeed(int count, double share, Seeds.Trial trial) {
    Seeds.forEach(count, share, seed -> assertTimeoutPreemptively(HANG, () -> trial.run(seed)));
  }

  /** Adds threads that each take a number of steps. */
  public Crowd repeat(int threads, int steps, Step step) {
    return add(leaders, Thread.ofPlatform().daemon(), threads, steps, step);
  }

  public Crowd repeatVirtually(int threads, int steps, Step step) {
    return add(leaders, Thread.ofVirtual(), threads, steps, step);
  }

  /** Adds threads that go on until all those that repeat are done. */
  public Crowd meanwhile(int threads, Step step) {
    return add(followers, Thread.ofPlatform().daemon(), threads, Long.MAX_VALUE, step);
  }

  /** Runs all threads, and throws the first failure of any. */
  public void run() throws InterruptedException {
    followers.forEach(Thread::start);
    leaders.forEach(Thread::start);
    try {
      join(leaders);
    } finally {
      over = true;
    }
    join(followers);
    if (failure.get() != null) {
      throw new AssertionError("A thread failed: " + failure.get(), failure.get());
    }
  }

  private Crowd add(List<Thread> role, Thread.Builder kind, int threads, long steps, Step step) {
    for (int i = 0; i < threads; i++) {
      RandomGenerator random = seeds.split();
      role.add(kind.unstarted(() -> work(steps, step, random)));
    }
    return this;
  }

  private void work(long steps, Step step, RandomGenerator random) {
    try {
      for (long done = 0; done < steps && !over; done++) {
        step.run(random);
      }
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
      over = true;
    }
  }

  private static void join(List<Thread> threads) throws InterruptedException {
    for (Thread thread : threads) {
      thread.join();
    }
  }
}

package dev.varve.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.internal.scheduler.Worker;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The lanes of the real scheduler. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PreemptionTest {
  /** A job that never ends until it is told to, and counts its steps. */
  private static final class Endless implements Worker {
    final AtomicLong steps = new AtomicLong();
    volatile boolean ended;
    volatile boolean behind;
    volatile boolean awaited;

    @Override
    public Progress step() {
      if (ended) {
        return Progress.IDLE;
      }
      steps.incrementAndGet();
      LockSupport.parkNanos(100_000);
      return Progress.WORKING;
    }

    @Override
    public boolean isBehind() {
      return behind;
    }

    @Override
    public boolean isAwaited() {
      return awaited;
    }

    void awaitSteps(long more) {
      for (long until = steps.get() + more; steps.get() < until; ) {
        LockSupport.parkNanos(100_000);
      }
    }
  }

  private final ThreadScheduler threads = new ThreadScheduler(1);
  private final StoreScheduler scheduler = threads.forStore();
  private final Endless deep = new Endless();
  private final Endless shallow = new Endless();
  private final Endless flush = new Endless();

  @AfterEach
  void close() {
    List.of(deep, shallow, flush).forEach(scheduler::remove);
    threads.close();
  }

  @Test
  void aShallowMergeStopsADeepOneUntilItEnds() {
    start(Scheduler.Lane.COMPACTION, deep);
    start(Scheduler.Lane.LEVEL_0, shallow);
    long stepsWhenStopped = deep.steps.get();

    shallow.awaitSteps(200);

    assertThat(deep.steps.get()).isLessThanOrEqualTo(stepsWhenStopped + 1);
    shallow.ended = true;
    deep.awaitSteps(5);
  }

  @Test
  void aFlushHoldsBackACompactionUnlessThatIsBehind() {
    start(Scheduler.Lane.COMPACTION, deep);
    start(Scheduler.Lane.FLUSH, flush);
    long stepsWhenHeld = deep.steps.get();

    flush.awaitSteps(500);

    assertThat(deep.steps.get() - stepsWhenHeld).isLessThan(100);
    deep.behind = true;
    deep.awaitSteps(1000); // Held back, this would take longer than the test may.
  }

  @Test
  void aDeepMergeThatIsBehindIsNotStarvedByTheShallowOnesOfOtherStores() {
    start(Scheduler.Lane.COMPACTION, deep);
    start(Scheduler.Lane.LEVEL_0, shallow);

    deep.behind = true;

    long before = deep.steps.get();
    while (deep.steps.get() < before + 20 && shallow.steps.get() < 50_000) {
      shallow.awaitSteps(100);
    }
    assertThat(deep.steps.get()).isGreaterThanOrEqualTo(before + 20);
  }

  @Test
  void aMergeThatACallerWaitsForGivesWayToNothing() {
    start(Scheduler.Lane.COMPACTION, deep);
    start(Scheduler.Lane.LEVEL_0, shallow);

    deep.awaited = true;

    start(Scheduler.Lane.FLUSH, flush);
    deep.awaitSteps(1000);
    assertThat(flush.steps.get()).isPositive();
  }

  private void start(Scheduler.Lane lane, Endless job) {
    scheduler.add(lane, job);
    job.awaitSteps(5);
  }
}

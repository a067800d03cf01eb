package dev.varve.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class MutexTest {
  private long count;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneThreadAtATimeHoldsIt(boolean isFair) {
    Mutex lock = new Mutex(isFair);
    try (ExecutorService threads = Executors.newFixedThreadPool(8)) {
      for (int i = 0; i < 20_000; i++) {
        threads.execute(() -> lock.run(() -> count++));
      }
    }
    assertThat(lock.call(() -> count)).isEqualTo(20_000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaiterGetsItEvenIfNobodyWakesIt(boolean isVirtual) throws InterruptedException {
    Mutex lock = new Mutex(false);
    assertThat(lock.tryAcquire()).isTrue();
    Thread waiter = startAndAwaitPark(isVirtual, () -> lock.run(() -> count++));
    lock.owner = null;
    waiter.join();
    assertThat(count).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aParkedOwnerGoesOnEvenIfNobodyWakesIt(boolean isVirtual) throws InterruptedException {
    Mutex lock = new Mutex(true);
    // The pause lets the ticker end, so the second round needs a new one.
    for (int round = 1; round <= 2; round++, Thread.sleep(250)) {
      AtomicBoolean isReady = new AtomicBoolean();
      Thread owner =
          startAndAwaitPark(
              isVirtual,
              () ->
                  lock.run(() -> {
                    while (!isReady.get()) {
                      lock.parkOwner();
                    }
                    count++;
                  }));
      isReady.set(true);
      owner.join();
      assertThat(count).isEqualTo(round);
    }
  }

  @Test
  void aWaiterThatGivesUpLeavesTheQueue() {
    Mutex lock = new Mutex(true);
    lock.run(() ->
        assertThat(
                CompletableFuture.supplyAsync(
                        () -> lock.run(Patience.uninterruptible(1000), () -> count++))
                    .join())
            .isFalse());
    assertThat(lock.hasQueuedThreads()).isFalse();
    assertThat(lock.tryAcquire()).isTrue();
    assertThat(count).isZero();
  }

  /** A virtual thread must park without a timer. */
  private static Thread startAndAwaitPark(boolean isVirtual, Runnable waiting) {
    Thread thread = (isVirtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(waiting);
    while (thread.getState() != (isVirtual ? Thread.State.WAITING : Thread.State.TIMED_WAITING)) {
      Thread.onSpinWait();
    }
    return thread;
  }
}

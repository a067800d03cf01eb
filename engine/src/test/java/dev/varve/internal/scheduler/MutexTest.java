package dev.varve.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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

  @Test
  void aWaiterGetsItEvenIfNobodyWakesIt() throws InterruptedException {
    Mutex lock = new Mutex(false);
    assertThat(lock.tryAcquire()).isTrue();
    Thread waiter = Thread.ofPlatform().start(() -> lock.run(() -> count++));
    while (waiter.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    lock.owner = null;
    waiter.join();
    assertThat(count).isOne();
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
}

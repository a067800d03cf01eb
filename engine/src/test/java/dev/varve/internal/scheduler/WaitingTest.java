package dev.varve.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class WaitingTest {
  /** One that spins instead keeps its carrier from the thread that it waits for. */
  @Test
  void anInterruptedThreadStillParksAndKeepsItsFlag() throws InterruptedException {
    AtomicBoolean isOver = new AtomicBoolean();
    AtomicBoolean keptFlag = new AtomicBoolean();
    AtomicInteger parks = new AtomicInteger();
    Thread waiter =
        Thread.ofVirtual()
            .start(() -> {
              Thread.currentThread().interrupt();
              while (!isOver.get() && parks.incrementAndGet() < 1000) {
                Waiting.park(TimeUnit.MINUTES.toNanos(1));
              }
              keptFlag.set(Thread.interrupted());
            });
    while (waiter.isAlive() && waiter.getState() != Thread.State.TIMED_WAITING) {
      Thread.sleep(1);
    }
    isOver.set(true);
    LockSupport.unpark(waiter);
    waiter.join();

    assertThat(parks.get()).isLessThan(10);
    assertThat(keptFlag).isTrue();
  }
}

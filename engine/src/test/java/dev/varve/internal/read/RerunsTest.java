package dev.varve.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.error.ConflictException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The turn that a losing transaction takes must not outlast it. */
class RerunsTest {
  private final Reruns reruns = new Reruns();

  @Test
  void thoseThatWaitedBehindATurnThenRunSideBySide() throws InterruptedException {
    AtomicBoolean heldByNewcomer = new AtomicBoolean(true);
    Thread newcomer =
        Thread.ofPlatform()
            .unstarted(() -> heldByNewcomer.set(reruns.run(reruns.turn::isHeldByCurrentThread)));
    AtomicInteger attempts = new AtomicInteger();
    boolean heldByLoser =
        reruns.run(() -> {
          if (attempts.incrementAndGet() < 3) {
            throw new ConflictException("lost");
          }
          newcomer.start();
          while (newcomer.isAlive() && !reruns.turn.hasQueuedThreads()) {
            Thread.onSpinWait();
          }
          return reruns.turn.isHeldByCurrentThread();
        });
    newcomer.join();
    assertThat(heldByLoser).isTrue();
    assertThat(heldByNewcomer).isFalse();
  }
}

package dev.varve.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class GateTest {
  private final Gate gate = new Gate(System::nanoTime);
  private final AtomicInteger closings = new AtomicInteger();

  @Test
  void aThreadGoesOnEvenIfTheGateNeverOpens() {
    List<Thread> passers = new ArrayList<>();
    gate.closeFor(() -> {
      passers.add(Thread.startVirtualThread(gate::pass));
      Waiting.join(passers.getFirst());
    });
    assertThat(passers).singleElement().matches(thread -> !thread.isAlive());
  }

  /** At a second each, the closings would outlast the test's timeout. */
  @Test
  void aLoneThreadDoesNotWaitAsLongAsACrowd() {
    for (int closing = 0; closing < 70; closing++) {
      gate.closeFor(() -> assertThat(gate.pass()).isTrue());
    }
    assertThat(gate.pass()).isFalse();
  }

  @Test
  void onlyOneThreadClosesIt() {
    Gate timeless = new Gate(() -> 0);
    timeless.closeFor(() -> timeless.closeFor(closings::incrementAndGet));
    assertThat(closings).hasValue(0);
  }

  @Test
  void aClosingThatHasLapsedGivesWayToTheNext() {
    AtomicLong now = new AtomicLong();
    Gate stalled = new Gate(now::get);
    stalled.closeFor(() -> {
      now.addAndGet(100_000_000);
      stalled.closeFor(closings::incrementAndGet);
    });
    assertThat(closings).hasValue(1);
    assertThat(stalled.pass()).isFalse();
  }

  @Test
  void itOpensAfterAnError() {
    assertThatThrownBy(() ->
            gate.closeFor(() -> {
              throw new StackOverflowError();
            }))
        .isInstanceOf(StackOverflowError.class);

    gate.closeFor(closings::incrementAndGet);
    assertThat(closings).hasValue(1);
  }
}

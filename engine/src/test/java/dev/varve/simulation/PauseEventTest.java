package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import dev.varve.testing.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pauses of pacing reach a listener in few events, and none of their time is lost. */
class PauseEventTest {
  private static final int PAUSES = 30;

  private final Host host = new Host(1);
  private final List<Duration> events = new ArrayList<>();
  private final StoreListener listener =
      new StoreListener() {
        @Override
        public void onStall(StoreEvent event) {
          events.add(event.duration());
        }
      };

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theLastPausesAreReportedWithinASecondOrAtTheClose(boolean closes) {
    Tuning tuning = Tuning.defaults().withWriteBufferBytes(16 << 10);
    try (Store store = host.open(Options.defaults().withTuning(tuning).withListener(listener))) {
      host.scheduler.afterEachStep(() -> host.scheduler.advance(Duration.ofNanos(50_000)));
      for (int row = 0; store.stats().stalls() < PAUSES; row++) {
        assertThat(row).as("rows written unpaced").isLessThan(10_000);
        store.keyspace("a").put(Rows.key(row), Rows.value(row, 1, 500));
        host.scheduler.advance(Duration.ofNanos(100_000));
      }
      Duration stallTime = store.stats().stallTime();
      if (closes) {
        store.close();
      } else {
        host.scheduler.advance(Duration.ofSeconds(1));
        host.scheduler.runUntilIdle();
      }
      assertThat(events).hasSizeLessThan(PAUSES);
      assertThat(events.stream().reduce(Duration::plus)).contains(stallTime);
    }
  }
}

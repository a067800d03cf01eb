package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.options.Options;
import dev.varve.spi.StoreEvent;
import dev.varve.spi.StoreListener;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(QuietWarnings.class)
class SlowListenerTest {
  private final Host host = new Host(1);
  private final List<String> heard = new ArrayList<>();
  private final StoreListener listener =
      new StoreListener() {
        @Override
        public void onStall(StoreEvent event) {
          heard.add("stall");
        }

        @Override
        public void onFailure(StoreEvent event) {
          heard.add(event.description());
        }
      };

  @Test
  void itIsToldHowManyEventsItMissed() {
    try (Store store = host.open(Options.defaults().withListener(listener))) {
      for (int missed : List.of(7, 3)) {
        heard.clear();
        for (int event = 0; event < 4096 + missed; event++) {
          Seams.engine(store).jobs.events().stalled(1);
        }
        host.scheduler.runUntilIdle();

        assertThat(heard.size()).isEqualTo(4097);
        assertThat(heard.getLast()).contains("missed " + missed + " of");
      }
    }
  }
}

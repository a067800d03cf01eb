package dev.varve.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.scheduler.Scheduler.Lane;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.TinyStores;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Each write is durable a second later, through a flush or else a sync of the log. */
@TinyStores
class BackgroundSyncTest {
  private static final int TICKS_PER_SECOND = 4;
  private static final int BUFFER_BYTES = 64 << 10;

  private final SimulatedFileSystem files = new SimulatedFileSystem(1);
  private final SteppedScheduler scheduler = new SteppedScheduler(1);

  @Test
  void theLogIsNotSyncedWhileFlushesComeSooner() {
    try (Store store = open(files, scheduler)) {
      for (int tick = 0; tick < 5 * TICKS_PER_SECOND; tick++) {
        store.keyspace("rows").put(Rows.key(tick), Rows.value(tick, 1, BUFFER_BYTES));
        scheduler.runUntilIdle();
        passTick();
      }
      assertThat(store.stats().logSyncs()).isZero();

      for (int tick = 0; tick < TICKS_PER_SECOND; tick++) {
        passTick();
      }
      assertThat(store.stats().logSyncs()).isOne();
    }
  }

  @Test
  void powerLossTakesNoWriteThatIsASecondOld() {
    Random random = new Random(1);
    try (Store store = open(files, scheduler)) {
      for (int tick = 0; tick < 50 * TICKS_PER_SECOND; tick++) {
        int bytes = random.nextBoolean() ? BUFFER_BYTES : 100;
        store.keyspace("rows").put(Rows.key(tick), Rows.value(tick, 1, bytes));
        if (random.nextInt(3) == 0) {
          scheduler.runUntilIdle();
        }
        passTick();

        try (Store survivor = open(files.afterPowerLoss(Survival.NONE), new SteppedScheduler(1))) {
          int oldEnough = tick + 1 - TICKS_PER_SECOND;
          assertThat(oldEnough < 0 || survivor.keyspace("rows").contains(Rows.key(oldEnough)))
              .as("row %d", oldEnough)
              .isTrue();
        }
      }
    }
  }

  private void passTick() {
    scheduler.advance(Duration.ofSeconds(1).dividedBy(TICKS_PER_SECOND));
    scheduler.step(Lane.SYNC);
  }

  private static Store open(SimulatedFileSystem on, SteppedScheduler steps) {
    return Seams.open(
        Path.of("/store"),
        Options.defaults()
            .withBudget(Budget.ofBytes(16 << 20))
            .withTuning(Tuning.defaults().withWriteBufferBytes(BUFFER_BYTES)),
        new Environment(on, Platform.allocator(), _ -> steps, steps, 1024));
  }
}

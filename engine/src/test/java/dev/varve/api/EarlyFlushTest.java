package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.Rows;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When deletes make a store flush before its memtable is full. */
class EarlyFlushTest {
  private static final int ROWS = 2000;

  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private Store store;
  private Keyspace rows;
  private long flushedBytes;

  @BeforeEach
  void fill() {
    Environment environment =
        new Environment(
            new SimulatedFileSystem(1), Platform.allocator(), _ -> scheduler, scheduler, 1024);
    store =
        Seams.open(
            Path.of("/store"),
            Options.defaults().withBudget(Budget.ofBytes(16 << 20)),
            environment);
    rows = store.keyspace("rows");
    Random random = new Random(1);
    for (int row = 0; row < ROWS; row++) {
      byte[] value = new byte[500];
      random.nextBytes(value);
      rows.put(Rows.key(row), value);
    }
    store.flush();
    flushedBytes = store.stats().flushBytesWritten();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aDeleteNowAndThenCausesNoFlush() {
    for (int row = 0; row < 10; row++) {
      rows.delete(Rows.key(row * 100L));
      rows.deleteRange(Range.between(Rows.key(row * 100L + 1), Rows.key(row * 100L + 2)));
      passSeconds(5, () -> {});
    }
    assertThat(store.stats().flushBytesWritten()).isEqualTo(flushedBytes);
  }

  @Test
  void manyDeletesReturnTheirSpaceOnceTheStoreIsIdle() {
    for (int row = ROWS / 10; row < ROWS; row++) {
      rows.delete(Rows.key(row));
    }
    passSeconds(5, () -> {});
    assertThat(store.stats().diskBytes()).isLessThan(flushedBytes / 5);
  }

  @Test
  void aLargeRangeDeleteReturnsItsSpaceWhileWritesTrickleIn() {
    rows.deleteRange(Range.from(Rows.key(ROWS / 10)));
    passSeconds(5, () -> rows.put(Rows.key(0), new byte[1]));
    assertThat(store.stats().diskBytes()).isLessThan(flushedBytes / 5);
  }

  private void passSeconds(int seconds, Runnable eachSecond) {
    for (int second = 0; second < seconds; second++) {
      eachSecond.run();
      scheduler.advance(Duration.ofSeconds(1));
      scheduler.step(Scheduler.Lane.SYNC);
      scheduler.runUntilIdle();
    }
  }
}

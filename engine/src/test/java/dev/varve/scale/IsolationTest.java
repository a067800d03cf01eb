package dev.varve.scale;

import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.Scheduler.Lane;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.spi.Merger;
import dev.varve.testing.Rows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One store cannot stop another of its budget. These use real threads, and hang if it can. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IsolationTest {
  private final CompletableFuture<Void> entered = new CompletableFuture<>();
  private final CompletableFuture<Void> freed = new CompletableFuture<>();
  private final Options options =
      Options.defaults().withBudget(Budget.ofBytes(16 << 20).withThreads(1));

  @TempDir Path folder;

  /** Where the first store's merger hangs. */
  enum Hang {
    GET,
    FLUSH
  }

  @ParameterizedTest
  @EnumSource
  void aStuckMergerLeavesTheOtherStoreFullMemtables(Hang hang) {
    Merger merger =
        new Merger() {
          @Override
          public String name() {
            return "hanging";
          }

          @Override
          public byte[] merge(byte[] key, byte[] base, List<byte[]> operands) {
            if (entered.complete(null)) {
              freed.join();
            }
            return operands.getLast();
          }
        };
    Options impatient =
        options
            .withKeyspace("rows", KeyspaceOptions.defaults().withMerger(merger))
            .withWriteTimeout(Duration.ofSeconds(2));
    try (Store stuck = Store.open(folder.resolve("stuck"), impatient);
        Store other = Store.open(folder.resolve("other"), options);
        Release _ = () -> freed.complete(null)) {
      Keyspace rows = stuck.keyspace("rows");
      rows.merge(key(-1), new byte[1]);
      if (hang == Hang.GET) {
        Thread.ofPlatform().start(() -> rows.get(key(-1)));
        entered.join();
      }
      assertThatThrownBy(() -> fill(rows)).isInstanceOf(WriteTimeoutException.class);

      fill(other.keyspace("rows"));
      other.awaitCompaction();
      assertThat(other.stats().writeAmplification())
          .as("tiny flushes would raise it")
          .isLessThan(3);
      assertThat(other.stats().memoryBytes()).isLessThanOrEqualTo(options.budget().bytes());
      assertThat(Rows.versions(other.keyspace("rows"))).hasSize(30_000);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SYNC", "LISTENER", "COMPACTION"})
  void stepsThatHangHoldUpNoOtherStore(Lane lane) {
    try (ThreadScheduler threads = new ThreadScheduler(1);
        Release _ = () -> freed.complete(null)) {
      int hanging = lane == Lane.COMPACTION ? 1 : 20;
      for (int store = 0; store <= hanging; store++) {
        boolean hangs = store < hanging;
        threads
            .forStore()
            .add(
                lane,
                () -> {
                  var _ = hangs ? freed.join() : entered.complete(null);
                  return Worker.Progress.IDLE;
                });
      }
      entered.join();
      assertThat(freed).isNotDone();
    }
  }

  @Test
  void aStoreThatRestsIsSteppedOnlyWhenItIsWoken() throws InterruptedException {
    try (ThreadScheduler threads = new ThreadScheduler(1)) {
      StoreScheduler resting = threads.forStore();
      StoreScheduler busy = threads.forStore();
      Semaphore restingSteps = new Semaphore(0);
      Semaphore busySteps = new Semaphore(0);
      resting.add(
          Lane.SYNC,
          () -> {
            resting.rest(() -> Scheduler.FOREVER);
            restingSteps.release();
            return Worker.Progress.IDLE;
          });
      busy.add(
          Lane.SYNC,
          () -> {
            busySteps.release();
            return Worker.Progress.IDLE;
          });
      busySteps.acquire(4);
      restingSteps.drainPermits();
      busy.signal();
      busySteps.acquire(4);
      assertThat(restingSteps.availablePermits()).isZero();
      resting.wake();
      restingSteps.acquire();
    }
  }

  private interface Release extends AutoCloseable {
    @Override
    void close();
  }

  private static void fill(Keyspace rows) {
    for (int row = 0; row < 30_000; row++) {
      rows.put(key(row), value(row, 1, 1000));
    }
  }
}

package dev.varve.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.store.Engine;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import dev.varve.testing.TightBudget;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VirtualThreadTest {
  private static final int THREADS = 10_000;
  private static final Path DIRECTORY = Path.of("/store");

  private final AtomicInteger numbers = new AtomicInteger();
  private final SimulatedFileSystem disk = new SimulatedFileSystem(1);

  @Test
  void tenThousandDurableWritesShareSyncs() throws Exception {
    // On a disk that syncs in no time there would be nothing to share.
    disk.setInterceptor(operation -> {
      if (operation.kind() == Operation.Kind.SYNC) {
        LockSupport.parkNanos(5_000_000);
      }
      return Interceptor.Outcome.PROCEED;
    });
    SimulatedFileSystem rebooted;
    try (TightBudget budget = new TightBudget(disk);
        Store store =
            budget.open(DIRECTORY, Options.defaults().withDurability(Durability.POWER_LOSS))) {
      writeAndReadBack(store.keyspace("rows"), THREADS, 100);
      assertThat(store.stats().logSyncs()).isLessThan(THREADS / 2);
      rebooted = disk.afterPowerLoss(Survival.NONE);
    }
    try (TightBudget budget = new TightBudget(rebooted);
        Store store = budget.open(DIRECTORY)) {
      assertThat(Rows.versions(store.keyspace("rows"))).hasSize(THREADS);
    }
  }

  @Test
  void tenThousandThreadsStayWithinTheBudget(@TempDir Path folder) throws Exception {
    try (TightBudget budget = new TightBudget();
        Store store = budget.open(folder)) {
      Keyspace rows = store.keyspace("rows");
      writeAndReadBack(rows, THREADS, 4000);
      new Crowd(1)
          .repeatVirtually(
              THREADS,
              2,
              random -> {
                int number = random.nextInt(THREADS);
                assertThat(Rows.versionOf(number, rows.get(Rows.key(number)))).isOne();
              })
          .run();
      assertThat(budget.peakBytes()).isLessThanOrEqualTo(TightBudget.BYTES);
    }
  }

  /** Each of the waiting writes would fit the page in use, but all together exceed the budget. */
  @Test
  void writersThatWereHeldBackStayWithinTheBudget() throws Exception {
    int threads = 1000;
    Semaphore flushes = new Semaphore(0);
    disk.setInterceptor(operation -> {
      if (operation.kind() == Operation.Kind.CREATE
          && operation.path().toString().endsWith(".table")) {
        flushes.acquireUninterruptibly();
      }
      return Interceptor.Outcome.PROCEED;
    });
    Options options =
        Options.defaults().withTuning(Tuning.defaults().withWriteBufferBytes(1100 << 10));
    try (TightBudget budget = new TightBudget(disk);
        Store store = budget.open(DIRECTORY, options)) {
      Keyspace rows = store.keyspace("rows");
      CountDownLatch arrived = new CountDownLatch(threads);
      new Crowd(1)
          .repeatVirtually(
              threads,
              1,
              _ -> {
                int number = numbers.getAndIncrement();
                byte[] value = Rows.value(number, 1, 30_000);
                arrived.countDown();
                rows.put(Rows.key(number), value);
              })
          .repeat(
              1,
              1,
              _ -> {
                arrived.await();
                // Those who queue for the lock have not been held back yet.
                Engine engine = Seams.engine(store);
                while (engine.writeLock.hasQueuedThreads()
                    || engine.views.current().memtableCount() < 4) {
                  Thread.sleep(1);
                }
                flushes.release(Integer.MAX_VALUE);
              })
          .run();
      assertThat(Rows.versions(rows)).hasSize(threads);
      assertThat(store.stats().stallTime()).isPositive();
      assertThat(budget.peakBytes()).isLessThanOrEqualTo(TightBudget.BYTES);
    }
  }

  private void writeAndReadBack(Keyspace rows, int threads, int valueLength) throws Exception {
    CountDownLatch started = new CountDownLatch(threads);
    new Crowd(1)
        .repeatVirtually(
            threads,
            1,
            _ -> {
              int number = numbers.getAndIncrement();
              started.countDown();
              started.await();
              rows.put(Rows.key(number), Rows.value(number, 1, valueLength));
              assertThat(Rows.versionOf(number, rows.get(Rows.key(number)))).isOne();
            })
        .run();
  }
}

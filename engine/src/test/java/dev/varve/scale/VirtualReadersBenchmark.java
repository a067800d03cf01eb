package dev.varve.scale;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.internal.store.Environment;
import dev.varve.io.FileSystem;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.testing.Crowd;
import dev.varve.testing.Rows;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times direct gets from virtual threads, in turns with io_uring and without. It runs only when
 * named: see docs/internals/testing.md.
 */
class VirtualReadersBenchmark {
  /** With 400 bytes each, six times the budget. */
  private static final int ROWS = 4_000_000;

  private static final int ROUNDS = 5;

  @TempDir Path folder;

  @Test
  void directGets() throws InterruptedException {
    try (Store store = Store.open(folder)) {
      Keyspace rows = store.keyspace("rows");
      for (int row = 0; row < ROWS; row++) {
        rows.put(Rows.key(row), Rows.value(row, 1, 400));
      }
      store.flush();
      store.awaitCompaction();
    }
    try (Store parking = open(Platform.fileSystem());
        Store blocking = open(withoutQueues(Platform.fileSystem()))) {
      rate(parking, 1000, 300_000); // These fill the caches, and warm up.
      rate(blocking, 1000, 100_000);
      for (int threads : new int[] {1, 2, 4, 16, 1000}) {
        double[] rates = new double[ROUNDS];
        double[] ratios = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
          int gets = threads < 16 ? 10_000 : 50_000;
          rates[round] = rate(parking, threads, gets);
          ratios[round] = rates[round] / rate(blocking, threads, gets);
        }
        System.out.printf(
            "%d threads, %s reads: %.0f gets a second, %.2f times the rate without io_uring%n",
            threads, parking.stats().readMode(), median(rates), median(ratios));
      }
    }
  }

  private Store open(FileSystem files) {
    return Seams.open(
        folder,
        Options.defaults()
            .readOnly()
            .withReadMode(ReadMode.DIRECT)
            .withBudget(Budget.ofBytes(256 << 20)),
        new Environment(
            files,
            Platform.allocator(),
            ThreadScheduler::new,
            System::nanoTime,
            Platform.descriptorLimit()));
  }

  private static FileSystem withoutQueues(FileSystem files) {
    return (FileSystem)
        Proxy.newProxyInstance(
            FileSystem.class.getClassLoader(),
            new Class<?>[] {FileSystem.class},
            (_, method, arguments) -> {
              try {
                return method.getName().equals("openQueue")
                    ? null
                    : method.invoke(files, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static double rate(Store store, int threads, int gets) throws InterruptedException {
    Keyspace rows = store.keyspace("rows");
    long start = System.nanoTime();
    new Crowd(start)
        .repeatVirtually(
            threads, gets / threads, random -> rows.get(Rows.key(random.nextInt(ROWS))))
        .run();
    return gets * 1e9 / (System.nanoTime() - start);
  }

  private static double median(double[] values) {
    Arrays.sort(values);
    return values[values.length / 2];
  }
}

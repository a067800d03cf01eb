package dev.varve.bench.worker;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Workload.Operation;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;

/** The threads that make requests. They outlive a turn, so what engines keep per thread is warm. */
final class Clients implements AutoCloseable {
  /** Waking the background writer for each put would cost more CPU than the put. */
  private static final Duration WRITER_TICK = Duration.ofMillis(2);

  /** What a background writer did. */
  record Written(long puts, long bytes) {
    static final Written NOTHING = new Written(0, 0);
  }

  private final ExecutorService pool = Executors.newCachedThreadPool();
  private final Dataset dataset;

  Clients(Dataset dataset) {
    this.dataset = dataset;
  }

  /** Runs a loop over the workload's requests on a thread of its own. */
  <T> CompletableFuture<T> start(
      Supplier<Client> clients, Workload workload, long seed, Function<Operation, T> loop) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (Client client = clients.get()) {
            // The thread makes its own generator, so that two never share a cache line.
            return loop.apply(workload.bind(client, dataset, new SplittableRandom(seed)));
          }
        },
        pool);
  }

  /** Whether a writer should go on. */
  interface Condition {
    boolean holds(long puts, long elapsedNanos);
  }

  static Written writeSteadily(Operation put, double putsPerSecond, long nanos) {
    long planned = (long) Math.ceil(putsPerSecond * nanos / 1e9);
    long deadline = nanos + 2 * WRITER_TICK.toNanos(); // The last puts fall due during a sleep.
    return writeWhile(put, putsPerSecond, (puts, elapsed) -> puts < planned && elapsed < deadline);
  }

  /** Puts on a fixed schedule, and catches up after a stall. */
  static Written writeWhile(Operation put, double putsPerSecond, Condition goesOn) {
    long start = System.nanoTime();
    long puts = 0;
    for (long elapsed = 0; goesOn.holds(puts, elapsed); elapsed = System.nanoTime() - start) {
      if (puts / putsPerSecond <= elapsed / 1e9) {
        puts += put.run();
      } else {
        LockSupport.parkNanos(WRITER_TICK.toNanos());
      }
    }
    return new Written(puts, put.bytesWritten());
  }

  static <T> T join(CompletableFuture<T> thread) {
    try {
      return thread.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}

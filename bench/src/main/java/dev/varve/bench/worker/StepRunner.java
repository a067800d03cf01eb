package dev.varve.bench.worker;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.suite.Step;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Workload.Operation;
import dev.varve.bench.workload.Writes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Runs steps on one engine and measures them. The engine is idle whenever a call returns. */
final class StepRunner implements AutoCloseable {
  private static final long UNLIMITED = Long.MAX_VALUE;

  /** Waking the writer for each put would cost more CPU than the put. */
  private static final Duration WRITER_TICK = Duration.ofMillis(2);

  private final Engine engine;
  private final Dataset dataset;
  private final int threads;

  /** Threads outlive a slice, so that whatever an engine keeps per thread stays warm. */
  private final ExecutorService pool = Executors.newCachedThreadPool();

  StepRunner(Engine engine, Dataset dataset, int threads) {
    this.engine = engine;
    this.dataset = dataset;
    this.threads = threads;
  }

  void warmCache() {
    try (Client client = engine.newClient()) {
      Reads.warmCache(client, dataset);
    }
    engine.awaitCompaction();
  }

  /** Runs the whole of a step that writes, or one slice of a step that reads. */
  Sample measure(Step step, long seed, long sliceNanos) {
    SplittableRandom random = new SplittableRandom(seed);
    return switch (step) {
      case Step.Load load -> write(load.workload(), dataset.rows(), 1, true, random);
      case Step.Write write -> {
        long puts = Math.max(1, Math.round(dataset.rows() * write.shareOfRows()));
        yield write(write.workload(), puts, (int) Math.min(threads, puts), write.flushes(), random);
      }
      case Step.Read read -> read(read, sliceNanos, random);
      case Step.Maintain maintain -> maintain(maintain);
    };
  }

  private Sample write(
      Workload workload, long puts, int writers, boolean flushes, SplittableRandom random) {
    Stopwatch watch = new Stopwatch();
    List<CompletableFuture<Tally>> clients = new ArrayList<>();
    for (int i = 0; i < writers; i++) {
      long share = puts / writers + (i < puts % writers ? 1 : 0);
      clients.add(startClient(workload, random, share, UNLIMITED));
    }
    Tally tally = sum(clients);
    if (flushes) {
      engine.flush();
    }
    engine.awaitCompaction();
    Sample sample = tally.toSample(watch.wallNanos(), watch.cpuNanos(), 0);
    syncLogUnmeasured();
    return sample;
  }

  private Sample read(Step.Read step, long sliceNanos, SplittableRandom random) {
    Stopwatch watch = new Stopwatch();
    List<CompletableFuture<Tally>> clients = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      clients.add(startClient(step.workload(), random, UNLIMITED, sliceNanos));
    }
    double putsPerSecond = (double) step.writerBytesPerSecond() / dataset.rowBytes();
    CompletableFuture<Long> writer =
        putsPerSecond > 0
            ? start(Writes::random, random, put -> pace(put, putsPerSecond, sliceNanos))
            : CompletableFuture.completedFuture(0L);
    Tally tally = sum(clients);
    long wallNanos = watch.wallNanos();
    long puts = join(writer);
    // Work that the slice set off is charged to it as CPU, and ends before the next engine's turn.
    engine.awaitCompaction();
    Sample sample = tally.toSample(wallNanos, watch.cpuNanos(), puts);
    if (puts > 0) {
      syncLogUnmeasured();
    }
    return sample;
  }

  private Sample maintain(Step.Maintain step) {
    Tally tally = new Tally();
    Operation once =
        () -> {
          step.action().accept(engine);
          engine.awaitCompaction();
          return 1;
        };
    Stopwatch watch = new Stopwatch();
    tally.repeat(once, 1, UNLIMITED);
    return tally.toSample(watch.wallNanos(), watch.cpuNanos(), 0);
  }

  /** Otherwise a timer or the kernel would write the log out during another engine's turn. */
  private void syncLogUnmeasured() {
    engine.syncLog();
  }

  /** Puts on a fixed schedule, catching up after a stall, and returns how often. */
  private static long pace(Operation put, double putsPerSecond, long sliceNanos) {
    long start = System.nanoTime();
    long puts = 0;
    for (long elapsed = 0; elapsed < sliceNanos; elapsed = System.nanoTime() - start) {
      if (puts <= elapsed * putsPerSecond / 1e9) {
        puts += put.run();
      } else {
        LockSupport.parkNanos(WRITER_TICK.toNanos());
      }
    }
    return puts;
  }

  private CompletableFuture<Tally> startClient(
      Workload workload, SplittableRandom random, long maxRequests, long maxNanos) {
    return start(
        workload,
        random,
        operation -> {
          Tally tally = new Tally();
          tally.repeat(operation, maxRequests, maxNanos);
          return tally;
        });
  }

  private <T> CompletableFuture<T> start(
      Workload workload, SplittableRandom seeds, Function<Operation, T> loop) {
    // The thread makes its own generator, so that two never share a cache line.
    long seed = seeds.nextLong();
    return CompletableFuture.supplyAsync(
        () -> {
          try (Client client = engine.newClient()) {
            return loop.apply(workload.bind(client, dataset, new SplittableRandom(seed)));
          }
        },
        pool);
  }

  private static Tally sum(List<CompletableFuture<Tally>> clients) {
    Tally total = join(clients.getFirst());
    clients.stream().skip(1).forEach(client -> total.add(join(client)));
    return total;
  }

  private static <T> T join(CompletableFuture<T> thread) {
    try {
      return thread.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof BenchException explained ? explained : e;
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  private static final class Stopwatch {
    private final long cpuStart = ProcessCpu.nanos();
    private final long wallStart = System.nanoTime();

    long wallNanos() {
      return System.nanoTime() - wallStart;
    }

    long cpuNanos() {
      return ProcessCpu.nanos() - cpuStart;
    }
  }
}

package dev.varve.bench.worker;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.bench.meter.Meter;
import dev.varve.bench.worker.Clients.Written;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Workload.Operation;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One turn's measurement, which starts when it is made. */
final class Stopwatch {
  /** The loop in which the thread with a given number makes its requests. */
  interface Loop {
    void run(Tally tally, Operation operation, int thread);
  }

  private final Engine engine;
  private final Clients clients;
  private final ThreadMXBean jvmThreads = ManagementFactory.getThreadMXBean();
  private final Turn turn;
  private final List<Tally> tallies;
  private final Counts engineAtStart;
  private final Meter.Stretch stretch;
  private final long startNanos;
  private double ownCompactionSeconds;

  Stopwatch(Engine engine, Meter meter, Clients clients, Turn turn, int threads) {
    this.engine = engine;
    this.clients = clients;
    this.turn = turn;
    tallies = Stream.generate(() -> new Tally(turn.intervalNanos())).limit(threads).toList();
    engineAtStart = engine.counts();
    stretch = meter.start();
    startNanos = System.nanoTime();
  }

  /** Runs the loop on all threads, and waits for them. */
  void drive(Supplier<Client> newClient, Workload workload, Loop loop) {
    List<CompletableFuture<Tally>> running = new ArrayList<>();
    for (Tally tally : tallies) {
      int thread = running.size();
      running.add(
          clients.start(
              newClient,
              workload,
              turn.seeds().get(thread),
              operation -> {
                loop.run(tally, operation, thread);
                return tally;
              }));
    }
    // All end before one's failure is thrown, since the store may go on to another step.
    Clients.join(CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)));
  }

  /** Runs one operation on this thread, and counts the thread's CPU as compaction's. */
  void compactHere(Operation once) {
    long cpuAtStart = jvmThreads.getCurrentThreadCpuTime();
    tallies.getFirst().repeat(once, 1, Tally.UNLIMITED);
    ownCompactionSeconds = (jvmThreads.getCurrentThreadCpuTime() - cpuAtStart) / 1e9;
  }

  long wallNanos() {
    return System.nanoTime() - startNanos;
  }

  Sample stop(long wallNanos, Written beside) {
    long userBytes = beside.bytes() + tallies.stream().mapToLong(Tally::bytesWritten).sum();
    Counts counts =
        stretch
            .spent()
            .and(engine.counts().minus(engineAtStart))
            .plus(Counter.COMPACTION_CPU_SECONDS, ownCompactionSeconds)
            .with(Counter.USER_WRITE_BYTES, (double) userBytes);
    return Tally.sum(tallies, wallNanos, beside.puts(), counts, stretch.peakRssBytes());
  }
}

package dev.varve.bench.dbbench;

import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.LsmClient;
import dev.varve.bench.engine.LsmEngine;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.bench.meter.Meter;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.worker.StepRunner;
import dev.varve.bench.worker.Tally;
import dev.varve.bench.worker.Turn;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.KeyChoice;
import dev.varve.bench.workload.KeyShape;
import dev.varve.bench.workload.ValuePool;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Workload.Operation;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** One store, from its opening to its close, and the benchmarks that run on it. */
final class OpenStore implements AutoCloseable {
  /** What a benchmark measured. A background writer is left out. */
  record Result(Sample sample, Outcome outcome) {}

  private final Path folder;
  private final Traffic traffic;
  private final ValuePool values;
  private final long openedAtNanos = System.nanoTime();
  private final StepRunner runner;
  private final Meter meter;
  private final Counts cpuAtOpen;

  /** Those of all benchmarks so far. A report may read them while they count. */
  private final Queue<Requests> everyThread = new ConcurrentLinkedQueue<>();

  /** RocksDB runs some compactions on the thread that asks for them. */
  private double ownCompactionSeconds;

  OpenStore(
      EngineKind kind, Path folder, EngineSettings settings, Traffic traffic, ValuePool values) {
    this.folder = folder;
    this.traffic = traffic;
    this.values = values;
    DataSpec data =
        new DataSpec(
            traffic.rows(),
            traffic.keyBytes(),
            traffic.valueBytes(),
            KeyShape.INTEGER,
            KeyChoice.UNIFORM);
    Configuration config =
        new Configuration("db_bench", List.of(kind.label()), data, settings, false);
    runner = new StepRunner(kind, folder, config, new Dataset(data, null, 0));
    meter = new Meter(folder, engine().threadCounters());
    cpuAtOpen = meter.threadCpu();
  }

  LsmEngine engine() {
    return (LsmEngine) runner.engine();
  }

  Result run(String name, Benchmark benchmark, SplittableRandom seeds, double intervalSeconds) {
    Queue<Requests> clients = new ConcurrentLinkedQueue<>();
    Function<Requests, Operation> writer =
        it ->
            benchmark.is(Benchmark.Trait.MERGES)
                ? it.merges(traffic.rows())
                : it.puts(Requests.Order.RANDOM, 1);
    int threads = benchmark.is(Benchmark.Trait.ONE_THREAD) ? 1 : traffic.threads();
    boolean isTimed = traffic.seconds() > 0 && !benchmark.is(Benchmark.Trait.ALWAYS_COUNTED);
    Step step =
        new Step.Unsettled(
            name,
            workload(benchmark.operations(), clients::add),
            threads,
            isTimed ? Tally.UNLIMITED : benchmark.count(),
            benchmark.is(Benchmark.Trait.SYNCED),
            benchmark.is(Benchmark.Trait.BESIDE_WRITER) ? workload(writer, _ -> {}) : null,
            traffic.writerPutsPerSecond());
    Turn turn =
        new Turn(
            seeds.longs(threads + 1L).boxed().toList(),
            (double) traffic.seconds(),
            0,
            intervalSeconds);
    return new Result(runner.measure(step, turn), Outcome.of(clients));
  }

  Sample compact(Consumer<Engine> how) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Consumer<Engine> counted =
        engine -> {
          long startNanos = threads.getCurrentThreadCpuTime();
          how.accept(engine);
          ownCompactionSeconds += (threads.getCurrentThreadCpuTime() - startNanos) / 1e9;
        };
    return runner.measure(
        new Step.Maintain("compact", counted, null), new Turn(List.of(0L), 0, 0, 1));
  }

  Lines.Totals totals() throws IOException {
    Counts cpu = meter.threadCpu();
    // A thread that has not started yet has used none.
    Double before = cpuAtOpen.get(Counter.COMPACTION_CPU_SECONDS);
    try (Stream<Path> files = Files.list(folder)) {
      return new Lines.Totals(
          (System.nanoTime() - openedAtNanos) / 1e9,
          engine()
              .counts()
              .and(
                  cpu.plus(
                      Counter.COMPACTION_CPU_SECONDS,
                      ownCompactionSeconds - (before == null ? 0 : before))),
          engine().activity(),
          Outcome.of(everyThread),
          files.filter(file -> file.toString().endsWith(".blob")).count());
    }
  }

  @Override
  public void close() {
    runner.close();
  }

  private Workload workload(Function<Requests, Operation> operations, Consumer<Requests> started) {
    return (client, keys, random) -> {
      Requests requests = new Requests((LsmClient) client, keys, values, traffic, random);
      everyThread.add(requests);
      started.accept(requests);
      return operations.apply(requests);
    };
  }
}

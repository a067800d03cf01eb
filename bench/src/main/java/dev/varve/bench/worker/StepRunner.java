package dev.varve.bench.worker;

import static dev.varve.bench.worker.Tally.UNLIMITED;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineProvider;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.meter.Meter;
import dev.varve.bench.meter.StoreFolder;
import dev.varve.bench.suite.Configuration;
import dev.varve.bench.suite.Step;
import dev.varve.bench.worker.Clients.Written;
import dev.varve.bench.workload.CountedRead;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Workload.Operation;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Durability;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Owns one store, and measures steps on it. After each step the engine is idle, except after a
 * {@link Step.Unsettled} one.
 */
public final class StepRunner implements AutoCloseable {
  private final EngineProvider kind;
  private final StoreFolder folder;
  private final Configuration config;
  private final Dataset dataset;
  private final Clients clients;
  private final Meter meter;
  private Engine engine;
  private @Nullable Tweak reopenedWith;

  /** Opens or creates the store. */
  public StepRunner(EngineProvider kind, Path directory, Configuration config, Dataset dataset) {
    this.kind = kind;
    this.folder = new StoreFolder(directory);
    this.config = config;
    this.dataset = dataset;
    this.engine = kind.open(directory, config.settings());
    this.clients = new Clients(dataset);
    this.meter = new Meter(directory, engine.threadCounters());
  }

  public Engine engine() {
    return engine;
  }

  /** Replaces the store with a new one. */
  public void empty() throws IOException {
    engine.close();
    PathUtils.deleteDirectory(folder.path());
    dataset.forgetInserts();
    reopenedWith = null;
    engine = kind.open(folder.path(), config.settings());
  }

  public void warmCache(BiConsumer<Client, Dataset> warmer) {
    if (!config.cached()) {
      return;
    }
    try (Client client = newClient()) {
      if (kind.cachesRows()) {
        Reads.warmRowCache(client, dataset);
      } else {
        warmer.accept(client, dataset);
      }
    }
    engine.awaitCompaction();
  }

  public void checkRows(BiConsumer<Client, Dataset> check) {
    try (Client client = newClient()) {
      check.accept(client, dataset);
    }
  }

  /** Runs the whole of a step, or one slice of a sliced one. */
  public Sample measure(Step step, Turn turn) {
    Tweak tweak = step.reopensWith();
    if (tweak != null && tweak != reopenedWith) {
      reopenedWith = tweak;
      engine.close();
      engine = kind.open(folder.path(), config.settings().with(tweak));
    }
    if (config.ioBound()) {
      folder.evict();
    } else if (!config.cached()
        && (step instanceof Step.Sliced || step instanceof Step.TimedWrite)) {
      folder.prefetch(); // Some kernels reclaim idle pages within seconds, with memory to spare.
    }
    Sample sample =
        switch (step) {
          case Step.Load load -> write(load.workload(), turn, dataset.rows(), true);
          case Step.Write write -> {
            long puts = Math.max(1, Math.round(dataset.rows() * write.shareOfRows()));
            yield write(write.workload(), turn, puts, write.flushes());
          }
          case Step.TimedWrite write -> write(write.workload(), turn, UNLIMITED, write.flushes());
          case Step.Paced paced -> write(paced.workload(), turn, UNLIMITED, false);
          case Step.Sliced sliced -> slice(sliced, turn);
          case Step.Maintain maintain -> maintain(maintain, turn);
          case Step.Unsettled unsettled -> leaveUnsettled(unsettled, turn);
          case Step.Reopen _ -> reopen(turn);
        };
    if (step instanceof Step.Sliced sliced ? sliced.writes() : !(step instanceof Step.Unsettled)) {
      // Otherwise a timer or the kernel would write the log out during another store's turn.
      engine.syncLog();
    }
    return sample;
  }

  /** Counts the first thread's reads in a turn, or returns null if the step's are not counted. */
  public @Nullable Searches count(Step step, Turn turn) {
    return step instanceof Step.Sliced sliced && sliced.workload() instanceof CountedRead read
        ? Searches.count(engine, read, dataset, turn.seeds().getFirst())
        : null;
  }

  /**
   * Runs a write step. Unless it is paced, its time includes the wait for compaction, so that an
   * engine cannot look fast by putting that work off.
   */
  private Sample write(Workload workload, Turn turn, long puts, boolean flushes) {
    int threads = (int) Math.min(turn.seeds().size(), puts);
    Stopwatch watch = startWatch(turn, threads);
    watch.drive(
        this::newClient,
        workload,
        puts == UNLIMITED
            ? forTime(turn, threads)
            : (tally, operation, thread) ->
                tally.repeat(
                    operation, puts / threads + (thread < puts % threads ? 1 : 0), UNLIMITED));
    long drivenNanos = watch.wallNanos();
    if (flushes) {
      engine.flush();
    }
    engine.awaitCompaction();
    return watch.stop(
        turn.requestsPerSecond() > 0 ? drivenNanos : watch.wallNanos(), Written.NOTHING);
  }

  /** Runs for the turn's time: at full speed, or with each thread pacing its share of the load. */
  private static Stopwatch.Loop forTime(Turn turn, int threads) {
    return turn.requestsPerSecond() > 0
        ? (tally, operation, _) ->
            tally.pace(operation, turn.requestsPerSecond() / threads, turn.nanos())
        : (tally, operation, _) -> tally.repeat(operation, UNLIMITED, turn.nanos());
  }

  private Sample slice(Step.Sliced step, Turn turn) {
    Stopwatch watch = startWatch(turn, step.threads());
    CompletableFuture<Written> writer =
        step.writerPutsPerSecond() > 0
            ? clients.start(
                this::newClient,
                Writes::random,
                turn.seeds().getLast(),
                put -> Clients.writeSteadily(put, step.writerPutsPerSecond(), turn.nanos()))
            : CompletableFuture.completedFuture(Written.NOTHING);
    watch.drive(
        step.syncs() ? () -> engine.newClient(Durability.POWER_LOSS) : this::newClient,
        step.workload(),
        forTime(turn, step.threads()));
    long wallNanos = watch.wallNanos();
    Written written = Clients.join(writer);
    // Work that the slice set off is charged to it as a cost, and ends before the next turn.
    engine.awaitCompaction();
    return watch.stop(wallNanos, written);
  }

  private Sample leaveUnsettled(Step.Unsettled step, Turn turn) {
    Stopwatch watch = startWatch(turn, step.threads());
    AtomicBoolean isOver = new AtomicBoolean();
    CompletableFuture<Written> writer =
        step.writer() == null
            ? CompletableFuture.completedFuture(Written.NOTHING)
            : clients.start(
                this::newClient,
                step.writer(),
                turn.seeds().getLast(),
                put ->
                    Clients.writeWhile(put, step.writerPutsPerSecond(), (_, _) -> !isOver.get()));
    long nanos = step.operations() == UNLIMITED ? turn.nanos() : UNLIMITED;
    try {
      watch.drive(
          step.syncs() ? () -> engine.newClient(Durability.POWER_LOSS) : this::newClient,
          step.workload(),
          (tally, operation, _) -> tally.repeat(operation, step.operations(), nanos));
    } finally {
      isOver.set(true);
    }
    return watch.stop(watch.wallNanos(), Clients.join(writer));
  }

  private Sample maintain(Step.Maintain step, Turn turn) {
    Operation once =
        () -> {
          step.action().accept(engine);
          engine.awaitCompaction();
          return 1;
        };
    Stopwatch watch = startWatch(turn, 1);
    watch.compactHere(once); // RocksDB runs some compactions on the thread that asks for them.
    return watch.stop(watch.wallNanos(), Written.NOTHING);
  }

  /** Ends with a get, so that an engine cannot put off what it needs for its first answer. */
  private Sample reopen(Turn turn) {
    engine.close();
    Operation once =
        () -> {
          engine = kind.open(folder.path(), config.settings());
          try (Client client = newClient()) {
            SplittableRandom random = new SplittableRandom(turn.seeds().getFirst());
            return Reads.point(client, dataset, random).run();
          }
        };
    Tally tally = new Tally(turn.intervalNanos());
    Meter.Stretch stretch = meter.start();
    long startNanos = System.nanoTime();
    tally.repeat(once, 1, UNLIMITED);
    return Tally.sum(
        List.of(tally), System.nanoTime() - startNanos, 0, stretch.spent(), stretch.peakRssBytes());
  }

  private Stopwatch startWatch(Turn turn, int threads) {
    return new Stopwatch(engine, meter, clients, turn, threads);
  }

  private Client newClient() {
    return engine.newClient(config.settings().durability());
  }

  @Override
  public void close() {
    clients.close();
    engine.close();
  }
}

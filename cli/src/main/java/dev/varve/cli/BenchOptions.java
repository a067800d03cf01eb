package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.VarveLimits;
import dev.varve.bench.suite.Defaults;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Setup;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.suite.Sweep;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.KeyList;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code bench} that decide what is measured. Most defaults are the suite's. */
final class BenchOptions {
  private static final int MAX_THREADS = 256;
  private static final int MAX_PAIRS = 100;
  private static final long MAX_LOAD = 1_000_000_000;

  @Parameters(
      arity = "0..1",
      paramLabel = "SUITE",
      description = "${COMPLETION-CANDIDATES} (default: sequence).")
  private Suite suite = Suite.SEQUENCE;

  @Option(
      names = "--quick",
      description = "Shrink the defaults, to finish in under a minute. Gives no verdicts.")
  private boolean quick;

  @Option(
      names = "--configs",
      paramLabel = "NAME",
      split = ",",
      description =
          "Run only these configurations of the suite. A name like text also selects"
              + " text.cached and text.writes.")
  private List<String> configs = List.of();

  @Mixin private final BenchEngines engines = new BenchEngines();

  @Option(
      names = "--steps",
      paramLabel = "NAME",
      split = ",",
      description =
          "Run only these steps, and those that they depend on. A name like pq selects"
              + " pq.1 and pq.n. Except in service, io-efficiency and speed, a read step then"
              + " reads the store as loaded, unless you also name the steps that overwrite it.")
  private List<String> steps = List.of();

  @Mixin private final BenchData data = new BenchData();

  @Option(
      names = "--threads",
      paramLabel = "N",
      split = ",",
      description =
          "Client threads, not counting a background writer. Loads, and steps with their"
              + " own number of threads, are not affected. A list makes a sweep.")
  private List<Long> threads = List.of();

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      split = ",",
      converter = Units.Bytes.class,
      description =
          "Each store's cache and write buffers together, in place of --cache-size. Write"
              + " buffers shrink to fit in half of it. A list makes a sweep.")
  private List<Long> memory = List.of();

  @Option(
      names = "--offered-load",
      paramLabel = "COUNT",
      split = ",",
      converter = Units.Count.class,
      description =
          "Requests a second over all threads, in the steps that run for a time (default:"
              + " as fast as possible). A list makes a sweep.")
  private List<Long> offeredLoad = List.of();

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Units.Seconds.class,
      description = "Measured time per store and read step.")
  private @Nullable Double durationSeconds;

  @Option(
      names = "--pairs",
      paramLabel = "N",
      description = "How often each store runs a step that writes (default: 3, and 1 if quick).")
  private @Nullable Integer pairs;

  @Option(
      names = "--extend",
      paramLabel = "N",
      description = "Run up to N times as many pairs while a step is undecided (default: 3).")
  private int extension = 3;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      converter = Units.Seconds.class,
      description = "How often a write step notes its throughput (default: 1s).")
  private double intervalSeconds = 1;

  @Mixin private final BenchStores stores = new BenchStores();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Repeat a run's keys (default: random).")
  private long seed = new SplittableRandom().nextLong(RunOptions.SEED_BOUND);

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "An option for each engine's JVM, such as a profiler. May be repeated.")
  private List<String> jvmOptions = List.of();

  Suite suite() {
    return suite;
  }

  /** The user's own keys, or null if they are to be made up. */
  @Nullable KeyList readKeys() throws IOException {
    return data.readKeys(suite.experiment().defaults(quick));
  }

  RunOptions resolve(@Nullable KeyList ownKeys) {
    Defaults defaults = suite.experiment().defaults(quick);
    DataSpec rows = data.resolve(defaults, ownKeys);
    double duration = requireNonNullElse(durationSeconds, defaults.durationSeconds());
    threads.forEach(it -> UsageException.requireBetween("--threads", it, 1, MAX_THREADS));
    memory.forEach(it ->
        require(
            it >= VarveLimits.MIN_BUDGET_BYTES && it <= VarveLimits.MAX_BUDGET_BYTES,
            "--memory must be from 16MiB to 1TiB"));
    offeredLoad.forEach(it -> UsageException.requireBetween("--offered-load", it, 1, MAX_LOAD));
    UsageException.requireBetween("--extend", extension, 1, MAX_PAIRS);
    require(memory.isEmpty() || !stores.hasCacheSize(), "give --memory or --cache-size, not both");
    require(
        memory.isEmpty()
            || engines.options().values().stream().noneMatch(own -> own.containsKey("budget")),
        "give --memory or the option budget, not both");
    long memoryBytes =
        memory.isEmpty() ? suite.experiment().memoryBytes(rows.bytes()) : Collections.max(memory);
    EngineSettings settings = stores.settings(defaults, rows, memoryBytes);
    int rounds = requireNonNullElse(pairs, quick ? 1 : 3);
    UsageException.requireBetween("--pairs", rounds, 1, MAX_PAIRS);
    require(duration >= 0.001, "--duration must be at least 1ms");
    require(
        intervalSeconds >= 0.01 && intervalSeconds <= 86_400,
        "--interval must be from 10ms to 24h");
    Setup setup = stores.setup(defaults);
    require(
        suite != Suite.READ_MODES || setup != Setup.IO_DIRECT,
        "read-modes has no direct reads; use --setup io-buffered");
    return new RunOptions(
        suite,
        quick,
        configs,
        engines.names(),
        steps,
        rows.keys(),
        rows.keyBytes(),
        rows.valueBytes(),
        rows.keyShape(),
        data.keysFrom(),
        rows.keyChoice(),
        threads.isEmpty() ? defaults.threads() : threads.getFirst().intValue(),
        duration,
        rounds,
        intervalSeconds,
        setup,
        settings,
        stores.garbageThreshold(),
        stores.blobAgeCutoff(),
        seed,
        jvmOptions,
        extension,
        offeredLoad.isEmpty() ? 0 : offeredLoad.getFirst(),
        sweep(),
        engines.path(),
        engines.options());
  }

  private @Nullable Sweep sweep() {
    List<Sweep> sweeps =
        Stream.of(
                new Sweep(Sweep.Parameter.THREADS, threads),
                new Sweep(Sweep.Parameter.MEMORY, memory),
                new Sweep(Sweep.Parameter.OFFERED_LOAD, offeredLoad))
            .map(it -> new Sweep(it.parameter(), it.values().stream().distinct().sorted().toList()))
            .filter(it -> it.values().size() > 1)
            .toList();
    require(sweeps.size() <= 1, "only one of --threads, --memory and --offered-load can be a list");
    require(
        memory.stream().map(it -> Math.round(it / 0x1p20)).distinct().count()
            == memory.stream().distinct().count(),
        "the sizes of --memory must be at least 1MiB apart");
    return sweeps.isEmpty() ? null : sweeps.getFirst();
  }
}

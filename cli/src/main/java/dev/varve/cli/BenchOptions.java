package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.suite.Defaults;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Setup;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.KeyList;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code bench} that decide what is measured. Most defaults are the suite's. */
final class BenchOptions {
  private static final int MAX_THREADS = 256;
  private static final int MAX_PAIRS = 100;

  @Parameters(
      arity = "0..1",
      paramLabel = "SUITE",
      description = "${COMPLETION-CANDIDATES} (default: sequence).")
  private Suite suite = Suite.SEQUENCE;

  @Option(names = "--quick", description = "Shrink the defaults, to finish in under a minute.")
  private boolean quick;

  @Option(
      names = "--configs",
      paramLabel = "NAME",
      split = ",",
      description = "Run only these configurations of the suite.")
  private List<String> configs = List.of();

  @Option(
      names = "--engines",
      paramLabel = "NAME",
      split = ",",
      description = "Run only these engines, such as varve or rocksdb.")
  private List<EngineKind> engines = List.of();

  @Option(
      names = "--steps",
      paramLabel = "NAME",
      split = ",",
      description = "Run only these steps, and those that build the tree for them.")
  private List<String> steps = List.of();

  @Mixin private final BenchData data = new BenchData();

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Client threads in all steps but the load and those named *.1.")
  private @Nullable Integer threads;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Units.Seconds.class,
      description = "Measured time per store and read step.")
  private @Nullable Double durationSeconds;

  @Option(
      names = "--pairs",
      paramLabel = "N",
      description = "How often speed runs each load and overwrite on each store (default: 3).")
  private @Nullable Integer pairs;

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
  private long seed = new SplittableRandom().nextLong(1L << 53); // Any JSON reader keeps 53 bits.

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
    return data.readKeys(suite.defaults(quick));
  }

  RunOptions resolve(@Nullable KeyList ownKeys) {
    Defaults defaults = suite.defaults(quick);
    DataSpec rows = data.resolve(defaults, ownKeys);
    int clients = requireNonNullElse(threads, defaults.threads());
    double duration = requireNonNullElse(durationSeconds, defaults.durationSeconds());
    UsageException.requireBetween("--threads", clients, 1, MAX_THREADS);
    require(
        pairs == null || suite.pairs(quick).isPresent(),
        "--pairs does not apply to the suite " + suite);
    int rounds = requireNonNullElse(pairs, suite.pairs(quick).orElse(1));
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
        engines.stream().distinct().toList(),
        steps,
        rows.keys(),
        rows.keyBytes(),
        rows.valueBytes(),
        rows.keyShape(),
        data.keysFrom(),
        rows.keyChoice(),
        clients,
        duration,
        rounds,
        intervalSeconds,
        setup,
        stores.settings(defaults, rows),
        stores.garbageThreshold(),
        stores.blobAgeCutoff(),
        seed,
        jvmOptions);
  }
}

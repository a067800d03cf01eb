package dev.varve.cli;

import static dev.varve.cli.UsageException.require;

import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.report.ResultTable;
import dev.varve.bench.report.Results;
import dev.varve.bench.run.Coordinator;
import dev.varve.bench.suite.RunOptions;
import dev.varve.bench.suite.Suite;
import dev.varve.bench.workload.Dataset;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    description = "Measures Varve beside a tuned RocksDB, in about three minutes.",
    footer = {
      "%nExamples:",
      "  varve bench --out results",
      "  varve bench --keys 100k --duration 1s --steps readrandom,fwdrange"
    })
final class BenchCommand implements Callable<Integer> {
  private static final int MAX_KEY_BYTES = 64 << 10;
  private static final int MAX_VALUE_BYTES = 1 << 20;
  private static final int MAX_THREADS = 256;

  @Parameters(arity = "0..1", paramLabel = "SUITE", description = "The suite (default: sequence).")
  private Suite suite = Suite.SEQUENCE;

  @Option(
      names = "--engines",
      paramLabel = "NAME",
      split = ",",
      description = "varve, rocksdb or both (default: both).")
  private List<EngineKind> engines = List.of(EngineKind.values());

  @Option(
      names = "--steps",
      paramLabel = "NAME",
      split = ",",
      description = "Run only the load and these steps (default: all).")
  private List<String> steps = List.of();

  @Option(
      names = "--keys",
      paramLabel = "COUNT",
      converter = Units.Count.class,
      defaultValue = "2M",
      description = "Rows in the store (default: ${DEFAULT-VALUE}).")
  private long keys;

  @Option(
      names = "--key-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "20",
      description = "Bytes per key (default: ${DEFAULT-VALUE}).")
  private long keyBytes;

  @Option(
      names = "--value-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "400",
      description = "Bytes per value (default: ${DEFAULT-VALUE}).")
  private long valueBytes;

  @Option(
      names = "--cache-size",
      paramLabel = "SIZE",
      converter = Units.Bytes.class,
      defaultValue = "2GiB",
      description = "Each engine's cache, besides 256 MiB for writes (default: ${DEFAULT-VALUE}).")
  private long cacheBytes;

  @Option(
      names = "--threads",
      paramLabel = "N",
      defaultValue = "1",
      description = "Client threads in every step but the load (default: ${DEFAULT-VALUE}).")
  private int threads;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Units.Seconds.class,
      defaultValue = "3s",
      description = "Measured time per engine and read step (default: ${DEFAULT-VALUE}).")
  private double durationSeconds;

  @Option(
      names = "--read-mode",
      paramLabel = "MODE",
      description = "buffered, direct or mapped (default: buffered).")
  private ReadMode readMode = ReadMode.BUFFERED;

  @Option(
      names = "--compression",
      paramLabel = "CODEC",
      description = "none, lz4 or zstd (default: lz4).")
  private Compression compression = Compression.LZ4;

  @Option(names = "--sync", description = "Sync the log on every write.")
  private boolean sync;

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

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the run makes and removes its own folder (default: ${DEFAULT-VALUE}).")
  private Path directory = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(names = "--out", paramLabel = "DIR", description = "Write results.json into this folder.")
  private @Nullable Path out;

  @Override
  public Integer call() throws IOException {
    RunOptions options = runOptions();
    if (out != null) {
      // Found out now, and not after the run.
      require(Files.isDirectory(out) || !Files.exists(out), "--out " + out + " is not a folder");
      require(Files.isWritable(Files.createDirectories(out)), "--out " + out + " is not writable");
    }
    Results results = Coordinator.run(options, directory, System.err::println);
    try {
      StandardOutput.print(ResultTable.render(results));
    } finally {
      if (out != null) {
        System.err.println("wrote " + results.writeTo(out));
      }
    }
    return ExitCode.OK;
  }

  private RunOptions runOptions() {
    require(!engines.isEmpty(), "--engines names no engine");
    require(keys >= 1, "--keys must be at least 1");
    require(cacheBytes >= 1 << 20, "--cache-size must be at least 1MiB");
    require(durationSeconds >= 0.001, "--duration must be at least 1ms");
    requireBetween("--key-size", keyBytes, Dataset.MIN_KEY_BYTES, MAX_KEY_BYTES);
    requireBetween("--value-size", valueBytes, Dataset.MIN_VALUE_BYTES, MAX_VALUE_BYTES);
    requireBetween("--threads", threads, 1, MAX_THREADS);
    Durability durability = sync ? Durability.POWER_LOSS : Durability.PROCESS_CRASH;
    return new RunOptions(
        suite,
        steps.stream().map(name -> suite.step(name).name()).toList(),
        engines.stream().distinct().toList(),
        keys,
        (int) keyBytes,
        (int) valueBytes,
        threads,
        durationSeconds,
        new EngineSettings(cacheBytes, readMode, compression, durability),
        seed,
        jvmOptions);
  }

  private static void requireBetween(String option, long value, long min, long max) {
    require(min <= value && value <= max, option + " must be from " + min + " to " + max);
  }
}

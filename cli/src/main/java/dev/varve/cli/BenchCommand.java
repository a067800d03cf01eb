package dev.varve.cli;

import static dev.varve.cli.UsageException.require;
import static java.util.Objects.requireNonNull;

import dev.varve.bench.report.ResultFolder;
import dev.varve.bench.report.ResultTable;
import dev.varve.bench.report.Results;
import dev.varve.bench.run.Coordinator;
import dev.varve.bench.workload.KeyList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "bench",
    description = {
      "Measures Varve beside a tuned RocksDB. Most suites take 3 to 10 minutes; speed and compaction take an hour.",
      "Sizes, times and threads default to what suits each suite on two cores."
    },
    footer = {
      "%nDefaults:",
      "  SUITE           keys  value  threads  duration   cache  buffer  codec",
      "  sequence          2M    400        1        3s    2GiB   64MiB    lz4",
      "  ycsb            500k   1000        2        3s    1GiB   64MiB    lz4",
      "  service        1.28M    400        2        2s       *       *    lz4",
      "  io-efficiency   600k    400        6      1.5s       *       *   none",
      "  read-modes      100k    400        1     750ms  128MiB    8MiB   none",
      "  forestdb        200k    400        4        1s  256MiB    4MiB   none",
      "  insert          600k    100        2        2s  256MiB    8MiB    lz4",
      "  cpu               2M    400        1        3s    2GiB    2MiB    lz4",
      "  compaction        5M    400        1        3s  256MiB    4MiB    lz4",
      "  speed             2M    400  by step        2s    2GiB   64MiB    lz4",
      "  * Follows the size of the data.",
      "  The default --setup is cached. io-efficiency has io-direct, and service and",
      "  speed choose by configuration.",
      "%nExamples:",
      "  varve bench --quick",
      "  varve bench --out results --label 'before the upgrade'",
      "  varve bench --setup io-direct --layout universal",
      "  varve bench --keys-from keys.txt --key-choice zipfian --steps readrandom,fwdrange",
      "  varve bench service --engines rocksdb@9.7.3,rocksdb,varve",
      "  varve bench ycsb --steps a,c --threads 1,2,4 --option rocksdb:block_size=4096",
      "  varve bench compaction --configs hybrid,leveled",
      "  varve bench speed --configs hashed --steps fwdrange,fillrandom"
    })
final class BenchCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec command;

  @Mixin private final BenchOptions options = new BenchOptions();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the run makes and removes its own folder (default: ${DEFAULT-VALUE}).")
  private Path directory = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Write the results into this folder, anew after each step.")
  private @Nullable Path out;

  @Option(names = "--label", paramLabel = "TEXT", description = "Your name for this run.")
  private @Nullable String label;

  @Mixin private final JsonOption json = new JsonOption();

  // Guarded by this, since an interrupt reports from another thread.
  private @Nullable Results latest;
  private boolean reported;

  @Override
  public Integer call() throws IOException {
    for (String option : options.suite().experiment().refusedOptions()) {
      boolean given =
          requireNonNull(command).commandLine().getParseResult().hasMatchedOption(option);
      require(!given, option + " does not apply to the suite " + options.suite());
    }
    KeyList keys = options.readKeys();
    Coordinator coordinator = new Coordinator(options.resolve(keys), keys, label);
    PathChecks.requireRoomForFolder(directory);
    if (out != null) {
      // Fail now rather than after the first step.
      PathChecks.requireRoomForFolder(out);
      require(Files.isWritable(Files.createDirectories(out)), "--out " + out + " is not writable");
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::reportAtExit, "bench-report"));
    try {
      coordinator.run(directory, System.err::println, this::keep);
    } finally {
      report();
    }
    return ExitCode.OK;
  }

  private synchronized void keep(Results results) throws IOException {
    boolean isFirst = latest == null;
    latest = results;
    if (out != null && !reported) {
      ResultFolder folder = new ResultFolder(out);
      if (isFirst) {
        folder
            .setEarlierRunAside()
            .ifPresent(it -> Messages.say("the earlier results are now in " + it));
      }
      folder.write(results);
    }
  }

  /** Prints the steps that have finished, once, however the run ends. */
  private synchronized void report() throws IOException {
    if (!reported) {
      reported = true;
      if (latest != null) {
        StandardOutput.print(json.isOn ? latest.toJson() : ResultTable.render(latest));
        if (out != null) {
          Messages.say("the results are in " + out);
        }
      }
    }
  }

  private void reportAtExit() {
    try {
      report();
    } catch (IOException e) {
      Failures.report(e);
    }
  }
}

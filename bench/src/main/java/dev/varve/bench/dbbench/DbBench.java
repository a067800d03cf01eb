package dev.varve.bench.dbbench;

import static java.util.stream.Collectors.joining;

import dev.varve.bench.BenchException;
import dev.varve.bench.JavaProcess;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.worker.Jemalloc;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** One call of the stand-in for db_bench. */
public final class DbBench {
  private static final String HELP =
      """
      Usage: db_bench [--engine=varve|rocksdb] [--benchmarks=NAME,...] [--FLAG=VALUE ...]
      Stands in for RocksDB's db_bench. It takes all flags of version 7.8.3, and lists on standard
      error those that it was given and that have no effect.

      Benchmarks:
        %s

      Unless --use_existing_db=1, it empties the store in --db first. It refuses any other folder
      that is not empty. A failure exits with 1.

      Examples:
        db_bench --benchmarks=fillrandom,readrandom,stats --num=1000000 --db=/mnt/ssd/varve
        db_bench --benchmarks=fillrandom,readrandom,stats --num=1000000 --db=/mnt/ssd/rocks --engine=rocksdb\
      """;

  private final List<String> arguments;
  private final String version;
  private final Lines lines;
  private final Consumer<String> notes;

  public DbBench(List<String> arguments, String version, PrintStream out, Consumer<String> errors) {
    this.arguments = arguments;
    this.version = version;
    this.lines = new Lines(out);
    this.notes = note -> errors.accept("db_bench: " + note);
  }

  /** Returns the exit code. The class and its first argument are how to start this call anew. */
  public int run(Class<?> mainClass, String command) throws IOException, InterruptedException {
    Flags flags = new Flags(arguments);
    if (flags.isOn("help", false)) {
      lines.print(HELP, benchmarkNames());
      return 0;
    } else if (flags.isOn("version", false)) {
      lines.print("db_bench version %s", version);
      return 0;
    }
    EngineKind engine = engine(flags);
    Map<String, String> allocator = engine.wantsJemalloc() ? Jemalloc.environment() : Map.of();
    if (!allocator.isEmpty() && System.getenv("LD_PRELOAD") == null) {
      return runAgainWith(allocator, mainClass, command);
    }
    try (Run run = new Run(engine, flags, lines, notes)) {
      if (!flags.unused().isEmpty()) {
        String why =
            engine == EngineKind.VARVE ? "no equivalent in Varve" : "not passed to RocksDB";
        notes.accept(why + ", and so no effect: " + String.join(" ", flags.unused()));
      }
      run.run();
    }
    return 0;
  }

  private static EngineKind engine(Flags flags) {
    String name = flags.text("engine", "varve");
    return Stream.of(EngineKind.VARVE, EngineKind.ROCKSDB)
        .filter(kind -> kind.label().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () -> new BenchException("--engine must be varve or rocksdb, not '" + name + "'"));
  }

  /** The peer is tuned only with its allocator, which must be there when a process starts. */
  private int runAgainWith(Map<String, String> environment, Class<?> mainClass, String command)
      throws IOException, InterruptedException {
    List<String> jvmOptions = ManagementFactory.getRuntimeMXBean().getInputArguments();
    List<String> line = Stream.concat(Stream.of(command), arguments.stream()).toList();
    ProcessBuilder builder = JavaProcess.builder(jvmOptions, mainClass, line).inheritIO();
    builder.environment().putAll(environment);
    Process child = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
    return child.waitFor();
  }

  private static String benchmarkNames() {
    Set<String> measured = Benchmark.all(Traffic.of(new Flags(List.of()))).keySet();
    return Stream.concat(measured.stream(), Run.CHORES.stream())
        .gather(Gatherers.windowFixed(5))
        .map(names -> String.join(", ", names))
        .collect(joining(",\n  "));
  }
}

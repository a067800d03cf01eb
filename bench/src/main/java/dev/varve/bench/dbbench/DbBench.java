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
      that is not empty. Without --db it uses TEST_TMPDIR or the temporary folder. A failure exits
      with 1.

      These flags mean what they do in db_bench, with its defaults. Counts are for each thread, and
      a count of 0 means num.
        db, use_existing_db, readonly, num, reads, writes, deletes, duration, threads, seed,
        key_size, value_size, compression_ratio, batch_size, seek_nexts, reverse_iterator,
        readwritepercent, merge_keys, histogram, report_file

      --stats_interval_seconds prints the totals of reads and writes that often, and with
      --stats_per_interval also the lines of stats. --report_interval_seconds reports operations
      a second.

      Flags on Varve, with their defaults in brackets:
        cache_size (8 MiB), write_buffer_size (64 MiB), max_write_buffer_number (2)
            The budget is the cache plus all buffers. A memtable takes at most a sixth of it.
        max_background_jobs
            Half as many threads for each kind of background work, and at most one per 16 MiB.
        sync, disable_wal, use_direct_reads, mmap_read
            Durability.POWER_LOSS, Options.withoutLog, and the read mode.
        compression_type (lz4), min_level_to_compress
            The compression of each level.
        block_size (8 KiB), bloom_bits (10), target_file_size_base (64 MiB), block_align,
        verify_checksum, cache_index_and_filter_blocks, optimize_filters_for_hits,
        compaction_readahead_size, prefix_size, disable_auto_compactions
            Their counterparts in Tuning and KeyspaceOptions.
        compaction_style=0, level0_file_num_compaction_trigger, max_bytes_for_level_multiplier
            Any of them chooses a leveled layout in place of the adaptive one.
        compaction_style=1, universal_max_size_amplification_percent (100, at most 130)
            Layout.universal.
        enable_blob_files, min_blob_size (at least 32)
            Value separation.
        merge_operator
            put, max, stringappend or uint64add. The benchmarks that merge need one, and a store
            keeps the first that it is given.

      RocksDB takes the same flags with the same defaults, and about a hundred more. Also:
        cache_size
            A clock cache, which also gets the memory that write buffers leave. 0 means no cache.
        cache_type=lru_cache, cache_numshardbits, cache_high_pri_pool_ratio,
        cache_low_pri_pool_ratio, prepopulate_block_cache
            Any of them chooses an LRU cache of exactly cache_size, as in db_bench.
        multiread_batched
            One multiGet for a batch, in place of a get for each key. Varve always makes one call.
        statistics
            Printed at the end.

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

  /** Runs this command again in a new JVM, because jemalloc can only be preloaded at the start. */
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

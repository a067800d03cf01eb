package dev.varve.bench.dbbench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.bench.BenchException;
import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.engine.LsmEngine;
import dev.varve.bench.engine.Tweak;
import dev.varve.bench.worker.Sample;
import dev.varve.bench.workload.ValuePool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The benchmarks of one command line, in order. */
final class Run implements AutoCloseable {
  private static final String USUAL_BENCHMARKS =
      "fillseq,fillrandom,overwrite,readrandom,readseq,readreverse,compact,readrandom,seekrandom";

  /** The names in --benchmarks that maintain or describe the store, and make no requests. */
  static final List<String> CHORES =
      List.of(
          "compact", "compact0", "flush", "levelstats", "memstats", "stats", "waitforcompaction");

  private final EngineKind engine;
  private final Lines lines;
  private final Consumer<String> notes;
  private final Traffic traffic;
  private final StoreFlags storeFlags;
  private final EngineSettings settings;
  private final Map<String, Benchmark> benchmarks;
  private final List<String> names;
  private final Path folder;
  private final boolean needsStore;
  private final boolean keepsStore;
  private final boolean showsHistograms;
  private final long reportSeconds;
  private final Path reportFile;
  private final long statsSeconds;
  private final boolean showsStats;
  private final SplittableRandom seeds;
  private final ValuePool values;
  private @Nullable OpenStore store;
  private boolean isUntouched;

  /** Reads and checks every flag, and touches no file. */
  Run(EngineKind engine, Flags flags, Lines lines, Consumer<String> notes) {
    this.engine = engine;
    this.lines = lines;
    this.notes = notes;
    traffic = Traffic.of(flags);
    storeFlags = new StoreFlags(engine, flags, notes);
    settings = storeFlags.settings(traffic.valueBytes());
    benchmarks = Benchmark.all(traffic);
    names =
        Stream.of(flags.text("benchmarks", USUAL_BENCHMARKS).split(",", -1))
            .filter(name -> !name.isEmpty())
            .toList();
    names.forEach(this::check);
    String db = flags.text("db", "");
    folder = db.isEmpty() ? scratchFolder() : Path.of(db);
    if (!Path.of(flags.text("wal_dir", db)).equals(Path.of(db))) {
      flags.disregard("wal_dir");
    }
    keepsStore = flags.isOn("use_existing_db", false);
    if (settings.has(Tweak.READ_ONLY) && !keepsStore) {
      throw new BenchException("--readonly needs --use_existing_db");
    }
    if (settings.has(Tweak.READ_ONLY) && traffic.hasTransactions()) {
      throw new BenchException("--readonly excludes transactions");
    }
    needsStore = keepsStore && !db.isEmpty();
    showsHistograms = flags.isOn("histogram", false);
    reportSeconds = flags.integer("report_interval_seconds", 0, 0, Integer.MAX_VALUE);
    reportFile = Path.of(flags.text("report_file", "report.csv"));
    statsSeconds = flags.integer("stats_interval_seconds", 0, 0, Integer.MAX_VALUE);
    showsStats = statsSeconds > 0 && flags.integer("stats_per_interval", 0) > 0;
    long seed = flags.integer("seed", 0);
    seeds = seed == 0 ? new SplittableRandom() : new SplittableRandom(seed);
    values = new ValuePool(traffic.valueBytes(), traffic.compressionRatio(), seeds.split());
  }

  void run() throws IOException {
    StoreWiper wiper = new StoreWiper(engine, folder);
    if (!wiper.findsStore() && needsStore) {
      throw new BenchException("--use_existing_db is set, but there is no store in " + folder);
    }
    if (reportSeconds > 0 && !canWrite(reportFile)) {
      throw new BenchException("--report_file " + reportFile + " cannot be written");
    }
    OpenStore current = open(wiper);
    List<String> lacking =
        current.engine().setUp().leftOut().stream()
            .filter(settings.options()::containsKey)
            .toList();
    if (!lacking.isEmpty()) {
      notes.accept(
          "options that this version lacks, and so no effect: " + String.join(" ", lacking));
    }
    String version = requireNonNull(current.engine().describe().get("version"));
    lines.header(
        engine == EngineKind.VARVE ? "Varve" : "RocksDB",
        version,
        traffic,
        storeFlags.codec(settings),
        storeFlags.memoryBytes(settings));
    for (String name : names) {
      Benchmark benchmark = benchmarks.get(name);
      if (benchmark == null) {
        doChore(name, current);
      } else if (benchmark.is(Benchmark.Trait.FRESH) && keepsStore) {
        lines.print("%-12s : skipped (--use_existing_db is true)", name);
      } else {
        current = benchmark.is(Benchmark.Trait.FRESH) && !isUntouched ? open(wiper) : current;
        measure(name, benchmark, current);
      }
    }
    current.engine().statistics().ifPresent(text -> lines.print("STATISTICS:%n%s", text));
  }

  @Override
  public void close() {
    OpenStore open = store;
    store = null;
    if (open != null) {
      open.close();
    }
  }

  private void check(String name) {
    Benchmark benchmark = benchmarks.get(name);
    if (benchmark == null && !CHORES.contains(name)) {
      throw new BenchException("unknown benchmark '" + name + "' (--help lists them)");
    } else if (benchmark == null) {
      return;
    }
    if (benchmark.is(Benchmark.Trait.MERGES) && settings.knobs().mergeOperator() == null) {
      throw new BenchException(name + " needs --merge_operator");
    } else if (benchmark.is(Benchmark.Trait.SYNCED) && !settings.knobs().hasLog()) {
      throw new BenchException(name + " needs the log, which --disable_wal turns off");
    }
  }

  private static boolean canWrite(Path file) {
    if (Files.exists(file)) {
      return !Files.isDirectory(file) && Files.isWritable(file);
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    return Files.isDirectory(folder) && Files.isWritable(folder);
  }

  private OpenStore open(StoreWiper wiper) throws IOException {
    close();
    if (!keepsStore) {
      wiper.wipe();
    }
    Files.createDirectories(folder);
    isUntouched = true;
    store = new OpenStore(engine, folder, settings, traffic, values);
    return store;
  }

  private void measure(String name, Benchmark benchmark, OpenStore current) throws IOException {
    lines.print("DB path: [%s]", folder);
    isUntouched = false;
    OpenStore.Result result;
    try (ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
      if (statsSeconds > 0) {
        var _ =
            timer.scheduleAtFixedRate(
                () -> showProgress(current), statsSeconds, statsSeconds, TimeUnit.SECONDS);
      }
      result = current.run(name, benchmark, seeds, (double) Math.max(1, reportSeconds));
    }
    Sample sample = result.sample();
    lines.result(
        name, sample, result.outcome().bytes(), benchmark.remark().apply(result.outcome()));
    if (showsHistograms) {
      lines.histogram(benchmark.request(), sample.latencies().histogram());
    }
    if (benchmark.is(Benchmark.Trait.VERIFIED)) {
      verifyCounters(current);
    }
    if (reportSeconds > 0) {
      StringJoiner report = new StringJoiner("\n", "", "\n").add("secs_elapsed,interval_qps");
      List<Long> intervals = sample.intervalOperations();
      for (int i = 0; i < intervals.size(); i++) {
        report.add((i + 1) * reportSeconds + "," + intervals.get(i) / reportSeconds);
      }
      Files.writeString(reportFile, report.toString());
    }
  }

  private void showProgress(OpenStore current) {
    try {
      Lines.Totals totals = current.totals();
      lines.print(
          "... %d reads and %d writes in %.1f seconds",
          totals.requests().reads(), totals.requests().writes(), totals.seconds());
      if (showsStats) {
        lines.stats(current.engine().shape(), totals);
      }
    } catch (IOException e) {
      lines.print("... no figures: %s", e);
    }
  }

  private void verifyCounters(OpenStore current) {
    try (Client client = current.engine().newClient(settings.durability())) {
      if (!Counters.haveEqualSums(client, traffic.counterSets())) {
        throw new BenchException("RandomTransactionVerify FAILED: the sums of the sets differ");
      }
    }
    lines.print("RandomTransactionVerify Success.");
  }

  private void doChore(String name, OpenStore current) throws IOException {
    LsmEngine open = current.engine();
    switch (name) {
      case "compact" -> lines.result(name, current.compact(Engine::compactAll), 0, "");
      case "compact0" -> {
        current.compact(Engine::compactRecent);
        lines.print("compact0: level 0 is empty");
      }
      case "flush" -> {
        open.flush();
        lines.print("flush memtable");
      }
      case "waitforcompaction" -> {
        lines.print("waitforcompaction(%s): started", folder);
        open.awaitCompaction();
        lines.print("waitforcompaction(%s): finished", folder);
      }
      case "levelstats" -> lines.levels(open.shape());
      case "memstats" ->
          lines.print("rocksdb.cur-size-all-mem-tables: %d", open.activity().memtableBytes());
      case "stats" -> lines.stats(open.shape(), current.totals());
      default -> throw new IllegalArgumentException(name);
    }
  }

  private Path scratchFolder() {
    String root =
        requireNonNullElse(System.getenv("TEST_TMPDIR"), System.getProperty("java.io.tmpdir"));
    return Path.of(root, "dbbench-" + engine + "-" + System.getProperty("user.name"));
  }
}

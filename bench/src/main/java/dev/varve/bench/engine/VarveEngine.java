package dev.varve.bench.engine;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.bench.BenchException;
import dev.varve.bench.Labels;
import dev.varve.bench.count.SearchCounts;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.observe.LevelStats;
import dev.varve.observe.Stats;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.planner.SearchCost;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Varve through its public API, set up by {@link VarveOptions}. */
final class VarveEngine implements LsmEngine {
  private static final Pattern JAR = Pattern.compile("varve-engine-([^/]+)\\.jar$");

  private final Path directory;
  private final Store store;
  private final Keyspace keyspace;
  private final EngineSettings settings;
  private final Options options;

  VarveEngine(Path directory, EngineSettings settings) {
    this(directory, settings, VarveOptions.of(settings));
  }

  VarveEngine(Path directory, EngineSettings settings, Options options) {
    store = Store.open(directory, options);
    keyspace = store.keyspace(VarveOptions.KEYSPACE);
    this.directory = directory;
    this.settings = settings;
    this.options = options;
  }

  @Override
  public Client newClient(Durability durability) {
    return new VarveClient(store, keyspace, durability, durability == options.durability());
  }

  @Override
  public StoreSetUp setUp() {
    return VarveOptions.describe(options, settings);
  }

  @Override
  public void flush() {
    store.flush();
  }

  @Override
  public void compactRecent() {
    keyspace.compactRecent();
  }

  @Override
  public void compactAll() {
    keyspace.compact(Range.all());
  }

  @Override
  public void awaitCompaction() {
    store.awaitCompaction();
  }

  @Override
  public void syncLog() {
    store.sync();
  }

  @Override
  public Counts counts() {
    Stats stats = store.stats();
    if (stats.readMode() != options.readMode()) {
      // The engine carries on with buffered reads, whose figures would go under a wrong name.
      throw new BenchException(
          Labels.of(options.readMode()) + " reads are not possible here; choose another folder");
    }
    return Counts.NONE
        .with(
            Counter.TABLE_WRITE_BYTES,
            (double) (stats.flushBytesWritten() + stats.compactionBytesWritten()))
        .with(Counter.COMPACTION_SECONDS, stats.compactionTime().toNanos() / 1e9)
        .with(Counter.STALL_SECONDS, stats.stallTime().toNanos() / 1e9);
  }

  @Override
  public Activity activity() {
    Stats stats = store.stats();
    return new Activity(
        (double) stats.userBytesWritten(),
        (double) stats.flushBytesWritten(),
        (double) stats.compactionBytesRead(),
        (double) stats.blobBytesCopied(),
        (double) stats.blobBytesWritten(),
        stats.stalls(),
        stats.memtableBytes());
  }

  @Override
  public Map<String, Counter> threadCounters() {
    return Map.of(
        "varve-flush", Counter.FLUSH_CPU_SECONDS, "varve-compact", Counter.COMPACTION_CPU_SECONDS);
  }

  @Override
  public Shape shape() {
    Stats stats = store.stats();
    List<Shape.Level> levels =
        stats.levels().stream()
            .map(level ->
                new Shape.Level(level.level(), level.runs(), level.tables(), level.bytes()))
            .toList();
    return new Shape(levels, stats.blobFileBytes(), stats.cacheBytes());
  }

  /** The runs of a level are taken to be alike. */
  @Override
  public SearchCost searchModel(int rowBytes) {
    Stats stats = store.stats();
    List<SearchCost.Run> runs = new ArrayList<>();
    for (LevelStats level : stats.levels()) {
      double share = 1.0 / level.runs();
      SearchCost.Run run =
          SearchCost.Run.withFilter(share * level.entries(), share * level.tables());
      runs.addAll(Collections.nCopies(level.runs(), run));
    }
    return new SearchCost((double) stats.memtableBytes() / (rowBytes + ENTRY_OVERHEAD_BYTES), runs);
  }

  @Override
  public SearchCounts countSearches(Consumer<Client> reads) {
    return VarveTwin.count(directory, settings, reads);
  }

  @Override
  public Map<String, String> describe() {
    // Any distribution has its version in the name of this jar.
    Matcher jar =
        JAR.matcher(Store.class.getProtectionDomain().getCodeSource().getLocation().getPath());
    return Map.of(
        "version",
        jar.find() ? jar.group(1) : "unpackaged",
        "file_system",
        store.stats().fileSystem());
  }

  @Override
  public void close() {
    store.close();
  }
}

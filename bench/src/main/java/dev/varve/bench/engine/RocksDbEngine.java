package dev.varve.bench.engine;

import dev.varve.bench.BenchException;
import dev.varve.bench.count.SearchCounts;
import dev.varve.bench.meter.Counter;
import dev.varve.bench.meter.Counts;
import dev.varve.options.Durability;
import dev.varve.planner.SearchCost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.CompactionOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.LevelMetaData;
import org.rocksdb.MutableDBOptions;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;
import org.rocksdb.Statistics;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;

/** RocksDB through its Java binding, set up by {@link RocksDbTuning}. */
final class RocksDbEngine implements LsmEngine {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

  private final StoreSetUp setUp;
  private final RocksDbOptions tuning;
  private final RocksDB db;
  private final EngineSettings settings;

  RocksDbEngine(Path directory, EngineSettings settings, boolean cachesRows) {
    RocksDB.loadLibrary();

    tuning = new RocksDbOptions(settings, cachesRows);
    this.settings = settings;
    try {
      db = open(directory.toString());
    } catch (RocksDBException e) {
      tuning.close();
      throw failure(e);
    }
    try {
      setUp = tuning.describe(directory);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private RocksDB open(String path) throws RocksDBException {
    if (settings.has(Tweak.READ_ONLY)) {
      return RocksDB.openReadOnly(tuning.options(), path);
    } else if (settings.has(Tweak.TRANSACTIONS)) {
      return OptimisticTransactionDB.open(tuning.options(), path);
    }
    return settings.has(Tweak.LOCKING_TRANSACTIONS)
        ? TransactionDB.open(tuning.options(), tuning.own(new TransactionDBOptions()), path)
        : RocksDB.open(tuning.options(), path);
  }

  @Override
  public Optional<String> statistics() {
    try (Statistics kept = tuning.options().statistics()) {
      return Optional.ofNullable(kept).map(Statistics::toString);
    }
  }

  @Override
  public Client newClient(Durability durability) {
    return new RocksDbClient(db, settings, durability);
  }

  @Override
  public StoreSetUp setUp() {
    return setUp;
  }

  @Override
  public void flush() {
    // By default RocksDB delays a flush until it cannot stall writers, and nobody is writing.
    try (FlushOptions options = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
      run(() -> db.flush(options));
    }
  }

  /** Does what db_bench calls compact0: all of level 0 goes to the next level that has data. */
  @Override
  public void compactRecent() {
    awaitCompaction(); // A file that a running job has claimed would be refused.
    List<LevelMetaData> levels = db.getColumnFamilyMetaData().levels();
    List<String> files = levels.getFirst().files().stream().map(SstFileMetaData::fileName).toList();
    if (files.isEmpty()) {
      return;
    }
    int target =
        levels.stream()
            .skip(1)
            .filter(level -> !level.files().isEmpty())
            .findFirst()
            .orElse(levels.getLast())
            .level();
    try (CompactionOptions options = new CompactionOptions()) {
      options.setCompression(tuning.options().compressionType());
      options.setOutputFileSizeLimit(tuning.options().targetFileSizeBase());
      run(() -> db.compactFiles(options, files, target, /* outputPathId= */ 0, null));
    }
  }

  @Override
  public void compactAll() {
    try (CompactRangeOptions options = new CompactRangeOptions()) {
      options.setBottommostLevelCompaction(BottommostLevelCompaction.kForceOptimized);
      if (!settings.options().containsKey("max_subcompactions")) {
        options.setMaxSubcompactions(2 * tuning.options().maxSubcompactions());
      }
      withMoreThreads(() -> db.compactRange(db.getDefaultColumnFamily(), null, null, options));
    }
  }

  /** Polls, because the Java binding has no call that waits. */
  @Override
  public void awaitCompaction() {
    if (isBusy()) {
      withMoreThreads(this::pollUntilIdle);
    } else {
      pollUntilIdle();
    }
  }

  /**
   * Doubles RocksDB's compaction threads during a wait, because Varve does the same with its own.
   */
  // The option is deprecated, but no other limits compactions alone.
  @SuppressWarnings("deprecation")
  private void withMoreThreads(Action wait) {
    if (settings.options().containsKey("max_background_compactions")) {
      run(wait); // A number that the user set is left alone.
      return;
    }
    int usual = tuning.options().maxBackgroundCompactions();
    var limit = MutableDBOptions.builder();
    run(() -> db.setDBOptions(limit.setMaxBackgroundCompactions(2 * usual).build()));
    run(wait);
    run(() -> db.setDBOptions(limit.setMaxBackgroundCompactions(usual).build()));
  }

  private void pollUntilIdle() {
    // The properties are read one by one, so a pass can miss a compaction that ends between two
    // reads and makes another due. Two idle passes in a row are therefore required.
    for (int idlePasses = 0; idlePasses < 2; ) {
      if (isBusy()) {
        idlePasses = 0;
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      } else {
        idlePasses++;
      }
    }
  }

  private boolean isBusy() {
    if (property("rocksdb.background-errors") > 0) {
      throw new BenchException("a flush or compaction failed; is the disk full?");
    }
    // In the order that work moves through them.
    return property("rocksdb.mem-table-flush-pending") > 0
        || property("rocksdb.num-running-flushes") > 0
        || (property("rocksdb.compaction-pending") > 0 && scheduledWorkChangesTree())
        || property("rocksdb.num-running-compactions") > 0;
  }

  /** Universal compaction can stay pending for ever, with no runs that it is willing to merge. */
  private boolean scheduledWorkChangesTree() {
    long version = property("rocksdb.current-super-version-number");
    run(db::pauseBackgroundWork); // Returns once the jobs that are scheduled have run.
    run(db::continueBackgroundWork);
    return property("rocksdb.current-super-version-number") != version;
  }

  private long property(String name) {
    return ask(() -> db.getLongProperty(name));
  }

  @Override
  public void syncLog() {
    run(db::syncWal);
  }

  @Override
  public Counts counts() {
    return ask(() -> RocksDbCounters.read(db));
  }

  @Override
  public Activity activity() {
    return ask(() -> RocksDbCounters.activity(db));
  }

  @Override
  public Map<String, Counter> threadCounters() {
    return Map.of(
        "rocksdb:high", Counter.FLUSH_CPU_SECONDS, "rocksdb:low", Counter.COMPACTION_CPU_SECONDS);
  }

  @Override
  public Shape shape() {
    List<Shape.Level> levels =
        db.getColumnFamilyMetaData().levels().stream()
            .filter(level -> !level.files().isEmpty())
            .map(RocksDbEngine::shapeOf)
            .toList();
    long blocks = Math.max(0, tuning.cacheBytes() - property("rocksdb.size-all-mem-tables"));
    return new Shape(
        levels,
        property("rocksdb.live-blob-file-size"),
        blocks + property("rocksdb.estimate-table-readers-mem"));
  }

  private static Shape.Level shapeOf(LevelMetaData level) {
    int files = level.files().size();
    return new Shape.Level(level.level(), level.level() == 0 ? files : 1, files, level.size());
  }

  @Override
  public SearchCost searchModel(int rowBytes) {
    return new SearchCost(
        (double) property("rocksdb.num-entries-active-mem-table"), RocksDbSearches.runs(db));
  }

  @Override
  public SearchCounts countSearches(Consumer<Client> reads) {
    try (Client client = newClient(settings.durability())) {
      return RocksDbSearches.count(db, () -> reads.accept(client));
    }
  }

  @Override
  public Map<String, String> describe() {
    return Map.of(
        "version",
        RocksDB.rocksdbVersion().toString(),
        "binding",
        "JNI",
        "build",
        "Maven's, with CRC32C in software and no io_uring, so batched direct gets are serial");
  }

  @Override
  public void close() {
    db.close();
    tuning.close();
  }

  private interface Action {
    void run() throws RocksDBException;
  }

  private static void run(Action action) {
    try {
      action.run();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  private interface Question<T> {
    T get() throws RocksDBException;
  }

  private static <T> T ask(Question<T> question) {
    try {
      return question.get();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  static BenchException failure(RocksDBException cause) {
    return new BenchException(String.valueOf(cause.getMessage()), cause);
  }
}

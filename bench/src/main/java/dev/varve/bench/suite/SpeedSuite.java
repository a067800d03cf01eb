package dev.varve.bench.suite;

import static dev.varve.bench.engine.EngineKind.LMDB;
import static dev.varve.bench.engine.EngineKind.ROCKSDB;
import static dev.varve.bench.engine.EngineKind.ROCKSDB_ROW_CACHE;
import static dev.varve.bench.engine.EngineKind.VARVE;
import static dev.varve.bench.suite.Defaults.MIB;

import dev.varve.bench.engine.Tweak;
import dev.varve.bench.workload.BatchedLoad;
import dev.varve.bench.workload.CountedRead;
import dev.varve.bench.workload.DataSpec;
import dev.varve.bench.workload.DealtRuns;
import dev.varve.bench.workload.KeyShape;
import dev.varve.bench.workload.Reads;
import dev.varve.options.Compression;
import dev.varve.options.ReadMode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs every step in which Varve has a target against tuned RocksDB. {@link SpeedTargets} has the
 * targets, which are printed as one table with a column for each kind of row.
 *
 * <p>The columns {@code integer}, {@code hashed} and {@code text} are shapes of key, and have all
 * the parts below. {@code values-16} and {@code values-4k} are sizes of value, and have the first
 * two. Each part is a configuration with its own JVMs, named like {@code hashed.direct}. A number
 * at the end of a step's name is its count of threads.
 *
 * <ul>
 *   <li>{@code cached} reads a compacted store, and reads it again after a tenth of the rows have
 *       been overwritten. RocksDB with a row cache, and LMDB, join only in {@code readrandom} and
 *       {@code readoverwritten}, unless {@code --engines} names them.
 *   <li>{@code writes} loads in random order and in key order, and then overwrites.
 *   <li>{@code synced} makes overwrites that each sync the log.
 *   <li>{@code direct} makes gets and batches of 32 with O_DIRECT, beside the baseline of {@link
 *       IoEfficiencySuite}. About 6% of the blocks are cached, so reads per get can be below 1.
 *   <li>{@code mapped} makes gets from mapped files that are evicted before each slice.
 *   <li>{@code merged} counts a cursor's comparisons in seven runs, including those with the end of
 *       its range.
 * </ul>
 *
 * <p>The column {@code tenfold} shows how costs grow with ten times the rows, and times opening the
 * larger store in a JVM that is already warm.
 *
 * <p>A quick run has too few rows for the JIT to finish or for reads to be IO-bound. Without {@code
 * --configs} or {@code --steps} it runs only {@code integer.cached} and {@code integer.writes}.
 */
final class SpeedSuite implements Experiment {
  private static final int SMALL_VALUE_BYTES = 16;
  private static final int LARGE_VALUE_BYTES = 4096;
  private static final int DIRECT_BATCH_KEYS = 32;
  private static final int DEALT_ROWS = 100_000;
  private static final int GROWTH = 10;

  /** RocksDB can recycle a log only once it has filled and flushed one. */
  private static final int WRITE_BUFFERS_BEFORE_SYNCS = 3;

  private static final Step LOAD = new Step.Load("load", BatchedLoad::new, 1);

  @Override
  public Defaults defaults(boolean quick) {
    Defaults usual = Defaults.USUAL;
    return quick
        ? usual.sized(25_000, 0.12, 64 * MIB, usual.writeBufferBytes())
        : usual.sized(usual.keys(), 2);
  }

  /** The targets hold for one set-up, in which Varve is on its defaults apart from its budget. */
  @Override
  public Set<String> refusedOptions() {
    return Experiment.refusing(
        "--threads --memory --offered-load --keys-from --key-shape --key-size --value-size "
            + "--setup --write-buffer-size --layout --compaction-read-size --read-mode "
            + "--compression --sync");
  }

  @Override
  public List<Trial> trials(RunOptions options) {
    Steps steps = new Steps(options);
    Configuration base = options.base().with(Tweak.DEFAULT_SIZES);
    if (options.quick() && options.configs().isEmpty() && options.steps().isEmpty()) {
      // Starting the JVMs of all trials would alone take more than a minute.
      return ofValues(steps, base.named(KeyShape.INTEGER.toString()), options.valueBytes());
    }
    return Stream.of(
            ofKeys(steps, base, KeyShape.INTEGER),
            ofKeys(steps, base, KeyShape.HASHED),
            ofKeys(steps, base, KeyShape.TEXT),
            ofValues(steps, base.named("values-16"), SMALL_VALUE_BYTES),
            ofValues(steps, base.named("values-4k"), LARGE_VALUE_BYTES),
            ofGrowth(steps, base.named("tenfold")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Trial> ofKeys(Steps steps, Configuration base, KeyShape shape) {
    Configuration column = base.named(shape.toString()).withData(base.data().withKeys(shape));
    return List.of(
        cached(steps, column.on(VARVE, ROCKSDB, ROCKSDB_ROW_CACHE, LMDB)),
        writes(steps, column),
        synced(steps, column),
        direct(steps, column),
        mapped(steps, column),
        merged(steps, column));
  }

  private static List<Trial> ofValues(Steps steps, Configuration base, int valueBytes) {
    Configuration column = base.withData(base.data().withValues(valueBytes));
    return List.of(cached(steps, column), writes(steps, column));
  }

  private static Trial cached(Steps usual, Configuration column) {
    if (!column.cached()) {
      throw new IllegalArgumentException("the rows do not fit in the cache: raise --cache-size");
    }
    Steps steps = usual.on(column.data());
    Step.Sliced compacted = steps.readrandom();
    Step.Sliced overwritten = compacted.named("readoverwritten");
    return new Trial(
            part(column, "cached"),
            LOAD,
            steps.compact(),
            compacted.numbered(1),
            compacted.numbered(2),
            steps.read("readmissing", Reads::missing),
            steps.multireadrandom(),
            steps.fwdrange(),
            steps.revrange(),
            steps.read("readseq", Reads::fullScans),
            steps.overwritesome(),
            overwritten.numbered(1),
            overwritten.numbered(2),
            steps.fwdrangewhilewriting(),
            steps.revrangewhilewriting(),
            steps.readwhilewriting())
        .staged()
        .withGuests(List.of(ROCKSDB_ROW_CACHE.label(), LMDB.label()), compacted, overwritten);
  }

  private static Trial writes(Steps steps, Configuration column) {
    return new Trial(
        part(column, "writes"),
        steps.fillrandom(),
        steps.fillseq(),
        steps.overwrite("overwriteandwait", 1));
  }

  private static Trial synced(Steps steps, Configuration column) {
    long bytes = WRITE_BUFFERS_BEFORE_SYNCS * column.settings().writeBufferBytes();
    DataSpec data = column.data().withAtMost(bytes / column.data().rowBytes());
    Step.Sliced write = steps.syncedOverwrite("syncwrite");
    return new Trial(
        part(column.withData(data).with(Tweak.SOME_SYNCED_WRITES), "synced"),
        LOAD,
        write.numbered(1),
        write.numbered(8));
  }

  private static Trial direct(Steps steps, Configuration column) {
    Step.Sliced get = steps.read("directread", Reads::point);
    return new Trial(
            part(cold(column, ReadMode.DIRECT), "direct"),
            LOAD,
            // Adds a second run, so that false positives of filters can cause reads.
            steps.overwritesome(),
            get.numbered(1),
            get.numbered(6),
            steps.read("directmultiread", Reads.batches(DIRECT_BATCH_KEYS)))
        .besideBaseline();
  }

  private static Trial mapped(Steps steps, Configuration column) {
    return new Trial(
        part(cold(column, ReadMode.MAPPED).on(VARVE), "mapped"),
        LOAD,
        steps.read("mappedread", Reads::point));
  }

  private static Trial merged(Steps steps, Configuration column) {
    DataSpec data = column.data().withAtMost(DEALT_ROWS).withValues(SMALL_VALUE_BYTES);
    Configuration config =
        column.on(VARVE).withData(data).with(s -> s.withLayout(DealtRuns.LAYOUT));
    return new Trial(
            part(config, "merged"),
            new Step.Maintain("deal", new DealtRuns(data, steps.options().seed()), null),
            steps.read("mergedscan", CountedRead.NEXT))
        .staged();
  }

  /**
   * Runs the same steps on a store and on one ten times as large. Each has its own JVMs, so that
   * its resident size can be measured. Both get the same memory, which is too small to cache
   * either. Otherwise the growth would only show that the larger one no longer fits.
   */
  private static List<Trial> ofGrowth(Steps steps, Configuration column) {
    DataSpec small = column.data();
    DataSpec large = small.scaled(GROWTH);
    long cacheBytes = Setup.smallCacheBytes(large.bytes());
    Configuration config =
        column.with(s -> s.withMemory(cacheBytes, Setup.smallWriteBufferBytes(small.bytes())));
    Step[] sequence = {
      new Step.Load("growth.load", BatchedLoad::new, steps.options().pairs()),
      steps.readrandom().named("growth.get"),
      steps.fwdrange().named("growth.range"),
      new Step.Reopen("growth.open", steps.options().pairs())
    };
    return List.of(
        new Trial(part(config, "small"), sequence),
        new Trial(part(config.withData(large), "large"), sequence));
  }

  /** Uncompressed, so that a block is as large as a read of the baseline. */
  private static Configuration cold(Configuration column, ReadMode mode) {
    double bytes = column.data().bytes();
    return column
        .keptOutOfPageCache()
        .with(s -> s.withReadMode(mode).withCompression(Compression.NONE))
        .with(s -> s.withMemory(Setup.smallCacheBytes(bytes), Setup.smallWriteBufferBytes(bytes)));
  }

  private static List<Configuration> part(Configuration column, String name) {
    return List.of(column.named(column.name() + "." + name));
  }

  @Override
  public void addFindings(Sheet sheet) {
    SpeedTargets.fill(sheet);
  }
}

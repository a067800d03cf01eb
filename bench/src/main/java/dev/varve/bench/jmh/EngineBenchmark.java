package dev.varve.bench.jmh;

import dev.varve.bench.engine.Client;
import dev.varve.bench.engine.Engine;
import dev.varve.bench.engine.EngineKind;
import dev.varve.bench.engine.EngineSettings;
import dev.varve.bench.workload.Dataset;
import dev.varve.bench.workload.Reads;
import dev.varve.bench.workload.Workload;
import dev.varve.bench.workload.Writes;
import dev.varve.options.Compression;
import dev.varve.options.Durability;
import dev.varve.options.ReadMode;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A whole get and a whole put on Varve and on tuned RocksDB, through the lab's adapters. All rows
 * are in cached tables, and a tenth of them are in the memtable too. A put's time includes stalls,
 * but not the compaction that is still owed at the end.
 */
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls open() first.
public class EngineBenchmark extends Microbenchmark {
  private static final long CACHE_BYTES = 1L << 30;

  @Param({"VARVE", "ROCKSDB"})
  public EngineKind engine;

  @Param("200000")
  public int rows;

  private ScratchFolder folder;
  private Engine store;
  private Client client;
  private Workload.Operation get;
  private Workload.Operation put;

  @Setup
  public void open() {
    check(rows > 0, "The store must have a row");
    Durability durability = Durability.PROCESS_CRASH;
    folder = new ScratchFolder();
    store =
        engine.open(
            folder.path(),
            new EngineSettings(CACHE_BYTES, ReadMode.BUFFERED, Compression.LZ4, durability));
    client = store.newClient(durability);
    Dataset dataset = new Dataset(rows, 20, 400, 1);
    SplittableRandom random = new SplittableRandom(1);
    get = Reads.point(client, dataset, random.split());
    put = Writes.random(client, dataset, random.split());

    Workload.Operation load = Writes.sequential(client, dataset, random.split());
    IntStream.range(0, rows).forEach(_ -> load.run());
    store.flush();
    store.compactRecent();
    IntStream.range(0, rows / 10).forEach(_ -> put.run());
    store.awaitCompaction();
    Reads.warmCache(client, dataset);
  }

  @TearDown
  public void close() {
    client.close();
    store.close();
    folder.close();
  }

  /** Copies the value of a random row out, and checks it. */
  @Benchmark
  public int get() {
    return get.run();
  }

  /** Overwrites a random row, with the log on. The time spans several flushes. */
  @Benchmark
  @Measurement(iterations = 5, time = 800, timeUnit = TimeUnit.MILLISECONDS)
  public int put() {
    return put.run();
  }
}

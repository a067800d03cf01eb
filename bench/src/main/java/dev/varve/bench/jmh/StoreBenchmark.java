package dev.varve.bench.jmh;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.bench.workload.Dataset;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The calls of the public API that promise not to allocate. Most rows are in cached tables and a
 * tenth are in the memtable too, so that reads meet both.
 *
 * <p>Run it with {@code -prof gc}. {@code gc.alloc.rate.norm} is then the bytes allocated per call
 * by all threads, including flushes and compactions.
 */
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class StoreBenchmark extends Microbenchmark {
  private static final long BUDGET_BYTES = 1L << 30;

  @Param("200000")
  public int rows;

  private final SplittableRandom random = new SplittableRandom();
  private Dataset dataset;
  private byte[] key;
  private byte[] value;
  private long version;
  private ScratchFolder folder;
  private Store store;
  private Keyspace keyspace;

  @Setup
  public void open() {
    dataset = new Dataset(rows, 20, 400, random.nextLong());
    key = dataset.newKey();
    value = dataset.newValue();
    folder = new ScratchFolder();
    store = Store.open(folder.path(), Options.defaults().withBudget(Budget.ofBytes(BUDGET_BYTES)));
    // Not a tear-down, whose flush the GC profiler would charge to the last iteration.
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    keyspace = store.keyspace("default");
    for (int row = 0; row < rows; row++) {
      write(row);
    }
    store.flush();
    for (int i = 0; i < rows / 10; i++) {
      put();
    }
    store.awaitCompaction();
  }

  private void close() {
    store.close();
    folder.close();
  }

  @Benchmark
  public void getIntoBuffer() {
    int row = random.nextInt(rows);
    dataset.key(row, key);
    dataset.checkValue(row, value, keyspace.get(key, value));
  }

  /** The long warm-up gets the first compactions, and the classes they load, out of the way. */
  @Benchmark
  @Warmup(iterations = 12, time = 1, timeUnit = TimeUnit.SECONDS)
  @Measurement(iterations = 5, time = 1, timeUnit = TimeUnit.SECONDS)
  public void put() {
    write(random.nextInt(rows));
  }

  /** Moves to the next row, or back to the first after the last, and copies it out. */
  @Benchmark
  public int cursorStep(OpenCursor open) {
    Cursor cursor = open.cursor;
    if (!cursor.next()) {
      dataset.key(0, key);
      cursor.seek(key);
    }
    return cursor.key(key) + cursor.value(value);
  }

  private void write(int row) {
    dataset.key(row, key);
    dataset.writeValue(row, version++, value);
    keyspace.put(key, value);
  }

  /** Apart from the store, since an open cursor would hold back the compactions of {@link #put}. */
  @State(Scope.Thread)
  public static class OpenCursor {
    private Cursor cursor;

    @Setup
    public void open(StoreBenchmark benchmark) {
      cursor = benchmark.keyspace.cursor(Range.all());
    }

    @TearDown
    public void close() {
      cursor.close();
    }
  }
}

package dev.varve.scenarios;

import static dev.varve.testing.Rows.bytes;
import static dev.varve.testing.Rows.key;
import static dev.varve.testing.Rows.value;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.observe.Stats;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder and a budget of its own, and closes the stores that it opened. */
@Timeout(value = 20, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Scenario {
  static final String ROWS = "rows";

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int BATCH_ROWS = 100;

  final ManualClock clock = new ManualClock();
  final Options options = Options.defaults().withBudget(Budget.ofBytes(256 * Scale.MIB));

  @TempDir Path folder;
  Store store;
  Keyspace rows;

  private final List<Store> opened = new ArrayList<>();

  @AfterEach
  final void closeStores() {
    opened.forEach(Store::close);
  }

  final Path directory() {
    return folder.resolve("store");
  }

  /** Opens {@link #store} and {@link #rows}, or closes and reopens them. */
  final void open(Options chosen) {
    if (store != null) {
      store.close();
    }
    store = open(directory(), chosen);
    rows = store.keyspace(ROWS);
  }

  final Store open(Path directory, Options chosen) {
    opened.add(Store.open(directory, chosen));
    return opened.getLast();
  }

  final Options withBuffersOf(long bytes) {
    return options.withTuning(Tuning.defaults().withWriteBufferBytes(bytes).withTableBytes(bytes));
  }

  final Options withMerger(Merger merger) {
    return options.withKeyspace(ROWS, KeyspaceOptions.defaults().withMerger(merger));
  }

  /** Puts version 1 of the rows numbered from 0. */
  final void fill(int count, int valueBytes) {
    writeEach(count, (batch, row) -> batch.put(rows, key(row), value(row, 1, valueBytes)));
  }

  final void writeEach(int count, BiConsumer<Batch, Integer> write) {
    Batch batch = new Batch();
    for (int row = 0; row < count; row++) {
      write.accept(batch, row);
      if ((row + 1) % BATCH_ROWS == 0 || row + 1 == count) {
        store.write(batch);
        batch.clear();
      }
    }
  }

  /** How far a figure moves during some work. */
  final long growthOf(ToLongFunction<Stats> figure, Runnable work) {
    long before = figure.applyAsLong(store.stats());
    work.run();
    return figure.applyAsLong(store.stats()) - before;
  }

  static long blocksRead(Stats stats) {
    return stats.cacheHits() + stats.cacheMisses();
  }

  static long count(View view, Range range) {
    return view.scan(range, Stream::count);
  }

  /** Repeats assertions until they hold. The deadline only turns a hang into a failure. */
  static void eventually(Runnable assertions) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        assertions.run();
        return;
      } catch (AssertionError notYet) {
        if (System.nanoTime() - deadline > 0) {
          throw notYet;
        }
        Thread.sleep(20);
      }
    }
  }
}

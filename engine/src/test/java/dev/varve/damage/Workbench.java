package dev.varve.damage;

import dev.varve.BulkWriter;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.store.Environment;
import dev.varve.internal.tools.FileTools;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Opens thousands of small stores quickly, on one thread and in the same memory. */
final class Workbench implements AutoCloseable {
  static final Path DIRECTORY = Path.of("/store");
  static final List<String> KEYSPACES = List.of("plain", "lz4", "zstd");
  static final int BUDGET_BYTES = 16 << 20;

  private static final KeyspaceOptions FEATURES =
      KeyspaceOptions.defaults().withMerger(Merger.append()).withPrefixFilter(7);

  private final Logger warnings = Logger.getLogger("dev.varve");
  private final SteppedScheduler scheduler = new SteppedScheduler(1);
  private final Options options =
      Options.defaults()
          .withBudget(Budget.ofBytes(BUDGET_BYTES))
          .withTuning(Tuning.defaults().withBlockBytes(128).withWriteBufferBytes(64 << 10))
          .withKeyspace("plain", FEATURES.withCompression(Compression.NONE).withValueSeparation(35))
          .withKeyspace("lz4", FEATURES.withValueSeparation(1000))
          .withKeyspace("zstd", FEATURES.withCompression(Compression.ZSTD));

  /** Keeps the budget's memory mapped. Closing it fails if any other store has leaked a page. */
  private final Store anchor = open(new SimulatedFileSystem(1), ReadMode.BUFFERED);

  Workbench() {
    warnings.setLevel(Level.OFF);
  }

  Store open(SimulatedFileSystem files, ReadMode mode) {
    return Seams.open(DIRECTORY, options.withReadMode(mode), environment(files));
  }

  /** Opens any store, in the same memory. */
  Store open(SimulatedFileSystem files, Path directory, Options own) {
    return Seams.open(directory, own.withBudget(options.budget()), environment(files));
  }

  BulkWriter bulkWriter(SimulatedFileSystem files, Path directory, String keyspace) {
    return Seams.bulkWriter(directory, options, keyspace, environment(files));
  }

  void step(int times) {
    for (int i = 0; i < times; i++) {
      scheduler.stepAny();
    }
  }

  void pass(Duration time) {
    for (long second = 0; second < time.toSeconds(); second++) {
      scheduler.advance(Duration.ofSeconds(1));
      scheduler.runUntilIdle();
    }
  }

  FileTools tools(SimulatedFileSystem files) {
    return new FileTools(options.budget(), environment(files));
  }

  private Environment environment(SimulatedFileSystem files) {
    return new Environment(files, Platform.allocator(), _ -> scheduler, scheduler, 1024);
  }

  PagePool pool() {
    return Seams.engine(anchor).tables.pool();
  }

  @Override
  public void close() {
    warnings.setLevel(null);
    anchor.close();
  }
}

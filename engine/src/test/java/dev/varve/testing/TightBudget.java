package dev.varve.testing;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.scheduler.ThreadScheduler;
import dev.varve.internal.store.Environment;
import dev.varve.io.FileSystem;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.fs.CheckedAllocator;
import java.nio.file.Path;

/**
 * The smallest budget, with real threads, few descriptors, and memory poisoned when it is freed.
 */
public final class TightBudget implements AutoCloseable {
  public static final int BYTES = 16 << 20;
  private static final int DESCRIPTOR_LIMIT = 32;

  private final CheckedAllocator allocator = new CheckedAllocator();
  private final Budget budget;
  private final Environment environment;

  public TightBudget() {
    this(Platform.fileSystem());
  }

  public TightBudget(FileSystem fileSystem) {
    this(fileSystem, 1);
  }

  private TightBudget(FileSystem fileSystem, int threads) {
    budget = Budget.ofBytes(BYTES).withThreads(threads);
    environment =
        new Environment(
            fileSystem,
            allocator,
            _ -> new ThreadScheduler(Math.max(2, threads)),
            System::nanoTime,
            DESCRIPTOR_LIMIT);
  }

  /** One that splits compactions. Their buffers may then take it beyond its bytes. */
  public static TightBudget withThreads(int threads) {
    return new TightBudget(Platform.fileSystem(), threads);
  }

  public Store open(Path directory) {
    return open(directory, Options.defaults());
  }

  public Store open(Path directory, Options options) {
    return Seams.open(directory, options.withBudget(budget), environment);
  }

  public long peakBytes() {
    return allocator.peakBytes();
  }

  /** Fails if the stores, which must be closed, have leaked or misused memory. */
  @Override
  public void close() {
    allocator.assertClean();
  }
}

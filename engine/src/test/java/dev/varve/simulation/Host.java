package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.assembly.Environment;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;

/** The disk, memory and time of one simulated process. */
final class Host {
  /** Its parents do not exist at first, so creation has several directories to make durable. */
  static final Path DIRECTORY = Path.of("/data/store");

  final SimulatedFileSystem files;
  final SteppedScheduler scheduler;
  final Faults faults;
  private final long seed;
  private FallibleAllocator allocator;
  private boolean poisons;
  private long descriptorLimit = 1024;

  Host(long seed) {
    this(new SimulatedFileSystem(seed), seed);
  }

  private Host(SimulatedFileSystem files, long seed) {
    this.files = files;
    this.seed = seed;
    scheduler = new SteppedScheduler(seed);
    faults = new Faults(files);
  }

  /** The process that would follow a crash now. This one goes on. */
  Host after(Crash crash) {
    return new Host(crash.imageOf(files), seed + 1);
  }

  /** The limit that later opens are told of. The file system has its own. */
  void announceDescriptorLimit(long limit) {
    descriptorLimit = limit;
  }

  /** Whether later opens fill fresh and freed memory with poison, which is several times slower. */
  void poisonMemory(boolean poison) {
    poisons = poison;
  }

  /** Opens the store, with the smallest budget and no other store on it. */
  Store open(Options options) {
    allocator = new FallibleAllocator(faults, poisons);
    return Seams.open(
        DIRECTORY,
        options.withBudget(Budget.ofBytes(16 << 20)),
        new Environment(files, allocator, _ -> scheduler, scheduler, descriptorLimit));
  }

  /** Fails if a closed store still has memory, descriptors, mappings, locks or workers. */
  void assertNothingHeld() {
    faults.rules.check();
    files.assertClean();
    allocator.assertClean();
    assertThat(scheduler.workerCount()).as("workers").isZero();
  }
}

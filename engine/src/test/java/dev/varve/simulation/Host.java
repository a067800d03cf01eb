package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.BulkWriter;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.backup.BackupSeams;
import dev.varve.backup.Backups;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.store.Environment;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** The disk, memory and time of one simulated process. */
final class Host {
  /** Its parents do not exist at first, so creation has several directories to make durable. */
  static final Path DIRECTORY = Path.of("/data/store");

  static final List<String> MERGING_KEYSPACES = List.of("a", "b");

  /** The system's time, unless it agrees with {@link #time}. All rows have expired by then. */
  private static final long FAR_MILLIS = 2_000_000_000_000L;

  final SimulatedFileSystem files;
  final SteppedScheduler scheduler;
  final Faults faults;
  final TapeMerger merger;
  final VirtualTime time = new VirtualTime(0);

  /** The last checkpoint on the disk, until an open has checked it; or null. */
  Backup backup;

  private final long seed;
  private boolean withholdsClock;
  private boolean systemAgrees;
  private FallibleAllocator allocator;
  private boolean poisons;
  private long descriptorLimit = 1024;
  private int threads = 1;

  Host(long seed) {
    this(new SimulatedFileSystem(seed), seed);
  }

  private Host(SimulatedFileSystem files, long seed) {
    this.files = files;
    this.seed = seed;
    scheduler = new SteppedScheduler(seed);
    scheduler.setWallClock(() -> systemAgrees ? time.instant().toEpochMilli() : FAR_MILLIS);
    faults = new Faults(files);
    merger = new TapeMerger(faults);
  }

  /** The process that would follow a crash now. This one goes on. */
  Host after(Crash crash) {
    Host next = new Host(crash.imageOf(files), seed + 1);
    next.time.set(time.now());
    next.backup = backup;
    next.systemAgrees = systemAgrees;
    return next;
  }

  /** Makes the system's clock show {@link #time}, in this process and those that follow. */
  void agreeWithSystem() {
    systemAgrees = true;
  }

  boolean followsSystem() {
    return systemAgrees;
  }

  /** Whether a store's time must stand still under these options. */
  boolean stopsTime(Options options) {
    return options.clock().isEmpty() && !systemAgrees;
  }

  /** Whether {@link #equip} leaves the clock out. */
  void withholdClock(boolean withhold) {
    withholdsClock = withhold;
  }

  /** Adds the mergers, and the clock, which is first set to the latest time that it has shown. */
  Options equip(Options options) {
    time.set(time.now());
    Options equipped = withholdsClock ? options : options.withClock(time);
    for (String name : MERGING_KEYSPACES) {
      KeyspaceOptions given = options.keyspaces().getOrDefault(name, KeyspaceOptions.defaults());
      equipped = equipped.withKeyspace(name, given.withMerger(merger));
    }
    return equipped;
  }

  /** The limit that later opens are told of. The file system has its own. */
  void announceDescriptorLimit(long limit) {
    descriptorLimit = limit;
  }

  /** Whether later opens fill fresh and freed memory with poison, which is several times slower. */
  void poisonMemory(boolean poison) {
    poisons = poison;
  }

  /** How many workers later opens have for each lane of compaction. */
  void useThreads(int count) {
    threads = count;
  }

  /** Opens the store, with the smallest budget and no other store on it. */
  Store open(Options options) {
    return open(DIRECTORY, options);
  }

  Store open(Path directory, Options options) {
    allocator = new FallibleAllocator(faults, poisons);
    Budget budget = Budget.ofBytes(16 << 20).withThreads(threads);
    return Seams.open(directory, options.withBudget(budget), environment());
  }

  /** Opens the store read-only, as another process would. */
  Store openBeside() {
    Options options =
        Options.defaults()
            .readOnly()
            .withBudget(Budget.ofBytes(16 << 20))
            .withClock(() -> Instant.ofEpochMilli(time.now()));
    for (String name : MERGING_KEYSPACES) {
      options = options.withKeyspace(name, KeyspaceOptions.defaults().withMerger(merger));
    }
    // Its readings must not count as the writer's, whose time can still step back past them.
    Clock unnoted =
        new Clock() {
          @Override
          public long nanoTime() {
            return scheduler.nanoTime();
          }

          @Override
          public long currentTimeMillis() {
            return systemAgrees ? time.now() : FAR_MILLIS;
          }
        };
    return Seams.open(
        DIRECTORY,
        options,
        new Environment(files, allocator, _ -> new SteppedScheduler(seed), unnoted, 1024));
  }

  void restore(Backups backups, dev.varve.backup.Backup from, Path directory) {
    allocator = new FallibleAllocator(faults, poisons);
    BackupSeams.restore(backups, from, directory, environment());
  }

  /** A writer with a budget of its own. What it leaks is found when the open store closes. */
  BulkWriter bulkWriter(Path directory, Options options) {
    return Seams.bulkWriter(
        directory, options.withBudget(Budget.ofBytes(16 << 20)), "b", environment());
  }

  /** Fails if a closed store still has memory, descriptors, mappings, locks or workers. */
  void assertNothingHeld() {
    faults.rules.check();
    files.assertClean();
    allocator.assertClean();
    assertThat(scheduler.workerCount()).as("workers").isZero();
  }

  private Environment environment() {
    return new Environment(files, allocator, _ -> scheduler, scheduler, descriptorLimit);
  }
}

package dev.varve.internal.store;

import static java.util.Objects.requireNonNull;

import dev.varve.error.CorruptionException;
import dev.varve.internal.background.Housekeeper;
import dev.varve.internal.background.Idleness;
import dev.varve.internal.background.WriteChores;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.compaction.JobContext;
import dev.varve.internal.entry.GapShare;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.HeldFiles;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.memory.MemtableShare;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.policy.Sizes;
import dev.varve.internal.read.Lookups;
import dev.varve.internal.read.ReadContext;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.scheduler.Mutex;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.state.Callbacks;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveVersion;
import dev.varve.internal.state.PastViews;
import dev.varve.internal.state.SeekCosts;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogManager;
import dev.varve.internal.write.Pacer;
import dev.varve.internal.write.Turns;
import dev.varve.options.Compression;
import dev.varve.options.Options;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The wired parts of one open store. It has no operations of its own. */
public final class Engine implements AutoCloseable {
  public final Options options;
  public final StoreScheduler scheduler;
  public final Lifecycle lifecycle;
  public final Callbacks callbacks = new Callbacks();
  public final TableContext tables;
  public final StoreTime time;
  public final Health health;
  public final Views views;
  public final Snapshots snapshots;
  public final Installer installer;
  public final Pacer pacer;

  /** Orders writes. While a thread holds it, no other thread can advance the sequence number. */
  public final Mutex writeLock = new Mutex(false);

  public final JobContext jobs;
  public final ReadContext reads;
  public final Lookups lookups;
  public final Turns turns;

  final Events events;
  final SeekCosts seekCosts;
  final MemtableShare.Account memory;

  private final @Nullable WriteSide writeSide;
  private final @Nullable Follower follower;
  private final Teardown teardown;

  private Engine(
      StoreDirectory directory, Options options, Environment environment, Teardown teardown)
      throws IOException {
    this.options = options;
    this.teardown = teardown;
    if (!options.hasLog() && options.changeRetention().orElse(0) > 0) {
      throw new IllegalArgumentException(
          "Changes are kept as logs, so a store without a log can retain none");
    }
    if (options.keyspaces().values().stream()
        .anyMatch(it -> it.compressionPerLevel().contains(Compression.ZSTD))) {
      Codecs.requireZstd();
    }
    Clock clock = environment.clock();
    SharedResources shared =
        teardown.open(() -> SharedResources.acquire(options.budget(), environment));
    scheduler = shared.scheduler.forStore();
    lifecycle = new Lifecycle(scheduler);
    start(Scheduler.Lane.LISTENER, this::finishAbandonedClose);
    DirectoryClaim.claim(teardown.add(directory), options);
    // Closed after the views, which wait for reads in progress.
    teardown.addStep(this::closeLookups);

    Counters counters = new Counters();
    events = new Events(directory.path(), options.listener().orElse(null), scheduler);
    tables = shared.contextOf(directory, counters, teardown.add(new Trash(directory, clock)));
    HeldFiles held = options.isReadOnly() ? directory.holdFiles(shared.descriptors) : null;
    ManifestTail manifest = new ManifestTail(directory, shared.pool);
    Version version =
        DirectoryClaim.readVersion(
            directory, manifest, shared.pool, counters, options.createsIfMissing());
    Sizes sizes = Sizes.of(options.budget().bytes(), options.budget().threads(), options.tuning());
    time = new StoreTime(options, version.time(), callbacks, clock, events, scheduler);
    health = new Health(scheduler, clock, events);
    pacer = new Pacer(clock, sizes.bufferBytes());
    memory = teardown.open(() -> shared.memtables.open(scheduler, options.isReadOnly()));
    Edit.Flushed flushed = version.flushed();
    Memtable first =
        new Memtable(shared.pool, sizes.bufferBytes(), flushed.firstLog(), flushed.lastSequence());
    GapShare gaps = new GapShare(Limits.HEAP_BYTES);
    LiveVersion live =
        new LiveVersion(
            version, tables, it -> new LiveKeyspace(it, options, sizes, callbacks, gaps));
    views = teardown.add(new Views(scheduler, clock, memory, first, live));
    snapshots = new Snapshots(options, views, time, counters, events, scheduler);
    PastViews pastViews = teardown.add(new PastViews(views, snapshots));
    installer = teardown.add(new Installer(tables, options, views, health, time));
    seekCosts = new SeekCosts(scheduler, options.readMode() == ReadMode.DIRECT);
    jobs = new JobContext(tables, views, snapshots, lifecycle, events, clock, sizes);
    reads =
        new ReadContext(
            tables,
            views,
            snapshots,
            time,
            lifecycle,
            writeLock,
            shared.folds,
            clock,
            options.readMode(),
            options.isReadOnly() ? null : seekCosts);
    turns = new Turns(counters);
    lookups = new Lookups(reads);
    memory.watch(this::isStuck);
    tables.damage().watch(file -> views.current().tables().contains(file), this::reportDamage);

    if (options.listener().isPresent()) {
      teardown.addStep(this::deliverAll);
      start(
          Scheduler.Lane.LISTENER,
          () -> deliverNext() ? Worker.Progress.FINISHED : Worker.Progress.IDLE);
    }
    teardown.addStep(events::reportPauses);
    if (held != null) {
      writeSide = null;
      follower = new Follower(this, held, manifest, pastViews);
      follower.refresh();
    } else {
      follower = null;
      writeSide = WriteSide.start(this, new Recovery(jobs, installer, memory), teardown);
    }
    WriteChores chores = writeSide == null ? null : writeSide.chores();
    Idleness idleness =
        new Idleness(
            views,
            snapshots,
            lifecycle,
            tables.trash(),
            events,
            clock,
            () -> chores == null || chores.areDone());
    start(
        Scheduler.Lane.SYNC,
        new Housekeeper(
            snapshots, pastViews, views, tables.trash(), clock, scheduler, chores, idleness));
    teardown.addStep(lifecycle::beginClose);
  }

  /** Returns the store's handle. If making that fails, the store is closed again. */
  public static <T> T open(
      Path path, Options options, Environment environment, Function<Engine, T> handle) {
    Headroom.require();
    Initializers.runOnce();
    return Teardown.build(
        "Could not open the store in " + path,
        teardown ->
            handle.apply(
                new Engine(
                    new StoreDirectory(environment.fileSystem(), path),
                    options,
                    environment,
                    teardown)));
  }

  /** The parts that write, of a store that is open and not read-only. */
  public WriteSide writeSide() {
    lifecycle.checkOpen();
    if (writeSide == null) {
      throw new IllegalStateException("The store was opened read-only");
    }
    return writeSide;
  }

  /** The log manager, or null if the store is read-only. */
  public @Nullable LogManager logManager() {
    return writeSide == null ? null : writeSide.logManager();
  }

  /** The follower that refreshes a read-only store, or null if the store is writable. */
  public @Nullable Follower follower() {
    return follower;
  }

  /** How far compaction is behind. A read-only store does none. */
  public long debtBytes() {
    return writeSide == null ? 0 : writeSide.backlog().debtBytes();
  }

  @Override
  public void close() {
    Headroom.require();
    teardown.close();
  }

  /** The bytes of log records that are not in tables yet. */
  long logBytes() {
    return follower != null
        ? follower.logBytes()
        : requireNonNull(writeSide).logManager().log().bytes();
  }

  void start(Scheduler.Lane lane, Worker worker) {
    teardown.addStep(() -> scheduler.remove(worker));
    scheduler.add(lane, worker);
  }

  /** See {@link MemtableShare}. */
  private boolean isStuck() {
    return health.flushes().failure() != null
        || views.isHeldByStuckRead()
        || (views.current().memtableCount() > 1 && scheduler.isStuck(Scheduler.Lane.FLUSH));
  }

  private void reportDamage(CorruptionException damage) {
    if (!options.isReadOnly()) { // A read-only store meets damage only in a call, which throws it.
      scheduler.signal();
      events.failed("A file is damaged", damage);
    }
  }

  private Worker.Progress finishAbandonedClose() {
    if (lifecycle.isCloseAbandoned) {
      teardown.isAbandoned = true;
    }
    teardown.finishIfAbandoned();
    return Worker.Progress.IDLE;
  }

  private void closeLookups() {
    if (lookups != null) { // The open may have failed before it got so far.
      lookups.close();
    }
  }

  private boolean deliverNext() {
    return callbacks.call(events::deliverNext);
  }

  private void deliverAll() {
    while (deliverNext()) {
      // Deliver the events of the close's own flush too.
    }
  }
}

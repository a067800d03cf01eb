package dev.varve.internal.assembly;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.read.Lookups;
import dev.varve.internal.recovery.DirectoryClaim;
import dev.varve.internal.recovery.Recovery;
import dev.varve.internal.recovery.Shutdown;
import dev.varve.internal.schedule.CompactionWorker;
import dev.varve.internal.schedule.FlushWorker;
import dev.varve.internal.schedule.SyncWorker;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.CommitPipeline;
import dev.varve.internal.write.WriteHead;
import dev.varve.options.Compression;
import dev.varve.options.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** The wired parts of one open store. It has no operations of its own. */
public final class Engine implements AutoCloseable {
  /** Three memtables then fit the half of the budget that they may hold. */
  private static final int BUDGET_BYTES_PER_BUFFER_BYTE = 6;

  public final StoreState state;
  public final Lookups lookups;
  public final WriteHead head;
  public final CommitPipeline commits;
  public final FlushWorker flushes;
  public final CompactionWorker compactions;

  private final Teardown teardown;

  private Engine(
      StoreDirectory directory, Options options, Environment environment, Teardown teardown)
      throws IOException {
    this.teardown = teardown;
    if (options.keyspaces().values().stream()
        .anyMatch(it -> it.compression() == Compression.ZSTD)) {
      Codecs.requireZstd();
    }
    teardown.add(DirectoryClaim.claim(directory, options.createsIfMissing()));
    state = buildState(directory, options, environment, teardown);
    lookups = new Lookups(state.tables());
    head =
        teardown.add(
            new WriteHead(
                state, Recovery.nextLogNumber(directory, state.views().current().catalog())));
    Recovery.recover(state, head);
    teardown.addStep(() -> Shutdown.run(state, head));

    commits = new CommitPipeline(state, head);
    flushes = teardown.add(new FlushWorker(state, head));
    compactions = teardown.add(new CompactionWorker(state, flushes));
    start(Scheduler.Lane.SYNC, new SyncWorker(state, head));
    start(Scheduler.Lane.FLUSH, flushes);
    start(Scheduler.Lane.COMPACTION, compactions);
    teardown.addStep(state.views()::refuseReads);
    teardown.addStep(state.lifecycle()::beginClose);
  }

  public static Engine open(Path path, Options options, Environment environment) {
    Teardown teardown = new Teardown();
    try {
      return new Engine(
          new StoreDirectory(environment.fileSystem(), path), options, environment, teardown);
    } catch (IOException e) {
      teardown.close();
      throw Failures.of("Could not open the store in " + path, e);
    } catch (RuntimeException | Error e) {
      teardown.close();
      throw e;
    }
  }

  @Override
  public void close() {
    teardown.close();
  }

  private void start(Scheduler.Lane lane, Worker worker) {
    state.scheduler().add(lane, worker);
    teardown.addStep(() -> state.scheduler().remove(worker));
  }

  private static StoreState buildState(
      StoreDirectory directory, Options options, Environment environment, Teardown teardown)
      throws IOException {
    SharedResources shared = teardown.add(SharedResources.acquire(options.budget(), environment));
    Scheduler scheduler = shared.scheduler;
    Counters counters = new Counters();
    TableContext context =
        new TableContext(
            directory,
            shared.pool,
            shared.cache,
            shared.descriptors,
            shared.decompressor,
            counters,
            new AtomicBoolean());
    Catalog catalog =
        DirectoryClaim.readCatalog(directory, shared.pool, counters, options.createsIfMissing());
    long bufferBytes =
        Math.min(
            options.tuning().writeBufferBytes(),
            options.budget().bytes() / BUDGET_BYTES_PER_BUFFER_BYTE);

    Health health = new Health(scheduler, environment.clock());
    MemtableShare.Account memory =
        teardown.add(shared.memtables.open(() -> health.flushes().failure() != null));
    Memtable placeholder =
        new Memtable(shared.pool, bufferBytes, Catalog.NO_LOG, catalog.flushed().lastSequence());
    Views views =
        teardown.add(
            new Views(
                scheduler, memory, placeholder, new LiveTables(catalog, null, context, options)));
    Installer installer = teardown.add(new Installer(context, options, views, health));
    return new StoreState(
        options,
        bufferBytes,
        context,
        scheduler,
        environment.clock(),
        memory,
        new Lifecycle(scheduler),
        health,
        views,
        new Snapshots(views, counters),
        installer);
  }
}

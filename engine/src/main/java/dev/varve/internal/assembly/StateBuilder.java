package dev.varve.internal.assembly;

import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Trash;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.pacing.Pacer;
import dev.varve.internal.recovery.DirectoryClaim;
import dev.varve.internal.state.Callbacks;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.LiveTables;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.work.Mutex;
import dev.varve.internal.work.Scheduler;
import dev.varve.options.Options;
import java.io.IOException;

/** Wires the state of a store whose directory is locked. */
final class StateBuilder {
  /** Three memtables then fit the half of the budget that they may hold. */
  private static final int BUDGET_BYTES_PER_BUFFER_BYTE = 6;

  private StateBuilder() {}

  static StoreState build(
      StoreDirectory directory,
      Options options,
      Environment environment,
      SharedResources shared,
      Teardown teardown)
      throws IOException {
    Scheduler scheduler = shared.scheduler;
    Counters counters = new Counters();
    Events events = new Events(directory.path(), options.listener().orElse(null), scheduler);
    Callbacks callbacks = new Callbacks();
    TableContext context =
        shared.contextOf(
            directory, counters, teardown.add(new Trash(directory, environment.clock())));
    Catalog catalog =
        DirectoryClaim.readCatalog(directory, shared.pool, counters, options.createsIfMissing());
    StoreTime time = new StoreTime(options, catalog.time(), callbacks, environment.clock(), events);
    long bufferBytes =
        Math.min(
            options.tuning().writeBufferBytes(),
            options.budget().bytes() / BUDGET_BYTES_PER_BUFFER_BYTE);

    Health health = new Health(scheduler, environment.clock(), events);
    MemtableShare.Account memory =
        teardown.open(() ->
            shared.memtables.open(
                () -> options.isReadOnly() || health.flushes().failure() != null));
    Memtable first =
        new Memtable(
            shared.pool,
            bufferBytes,
            catalog.flushed().firstLog(),
            catalog.flushed().lastSequence());
    LiveTables tables =
        new LiveTables(
            catalog,
            context,
            keyspace -> new LiveKeyspace(keyspace, options, bufferBytes, callbacks));
    Views views = teardown.add(new Views(scheduler, memory, first, tables));
    return new StoreState(
        options,
        bufferBytes,
        context,
        scheduler,
        environment.clock(),
        time,
        memory,
        new Pacer(environment.clock(), bufferBytes),
        new Mutex(false),
        new Lifecycle(scheduler),
        callbacks,
        events,
        health,
        views,
        new Snapshots(options, views, time, counters, events),
        teardown.add(new Installer(context, options, views, health, time)));
  }
}

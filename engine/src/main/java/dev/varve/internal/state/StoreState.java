package dev.varve.internal.state;

import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.pacing.Pacer;
import dev.varve.internal.policy.Terrain;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Clock;
import dev.varve.internal.work.Mutex;
import dev.varve.internal.work.Scheduler;
import dev.varve.options.Options;

/**
 * The shared state of one store, as the layers above receive it.
 *
 * @param bufferBytes the size at which a memtable is full
 * @param writeLock orders writes; whoever holds it sees the last sequence number stand still
 */
public record StoreState(
    Options options,
    long bufferBytes,
    TableContext tables,
    Scheduler scheduler,
    Clock clock,
    StoreTime time,
    MemtableShare.Account memory,
    Pacer pacer,
    Mutex writeLock,
    Lifecycle lifecycle,
    Callbacks callbacks,
    Events events,
    Health health,
    Views views,
    Snapshots snapshots,
    Installer installer) {

  /** A compaction buffers a page for each run that it reads, in this part of the budget. */
  private static final int PAGES_PER_INPUT_PAGE = 12;

  private static final int MIN_INPUTS = 3;
  private static final int MAX_INPUTS = 40;

  public StoreDirectory directory() {
    return tables.directory();
  }

  public PagePool pool() {
    return tables.pool();
  }

  public Counters counters() {
    return tables.counters();
  }

  /** An empty memtable for the writes that follow {@code start}. */
  public Memtable newMemtable(Edit.Flushed start) {
    return new Memtable(pool(), bufferBytes, start.firstLog(), start.lastSequence());
  }

  /** A keyspace's tree as the policies see it. */
  public Terrain terrain(LiveTables live, LiveKeyspace keyspace) {
    return Terrain.of(
        live.catalog().keyspace(keyspace.id()).tree(),
        keyspace.options(),
        keyspace.settings().tuning(),
        bufferBytes,
        keyspace.flushSize().bytes(),
        Math.clamp(
            pool().capacity() / PAGES_PER_INPUT_PAGE / options.budget().threads(),
            MIN_INPUTS,
            MAX_INPUTS));
  }
}

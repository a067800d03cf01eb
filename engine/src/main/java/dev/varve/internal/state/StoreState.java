package dev.varve.internal.state;

import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.pacing.MemtableShare;
import dev.varve.internal.stats.Counters;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Clock;
import dev.varve.internal.work.Scheduler;
import dev.varve.options.Options;
import java.util.concurrent.locks.ReentrantLock;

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
    ReentrantLock writeLock,
    Lifecycle lifecycle,
    Callbacks callbacks,
    Events events,
    Health health,
    Views views,
    Snapshots snapshots,
    Installer installer) {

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
}

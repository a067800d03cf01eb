package dev.varve.internal.state;

import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.version.Version;
import java.util.List;

/** The memtables and tables that make up a store between two changes of shape. Immutable. */
public final class ReadView {
  private final long number;
  private final Memtable[] memtables;
  private final LiveVersion tables;

  private final long epoch;

  ReadView(long number, List<Memtable> newestFirst, LiveVersion tables, long epoch) {
    this.epoch = epoch;
    this.number = number;
    this.memtables = newestFirst.toArray(new Memtable[0]);
    this.tables = tables;
  }

  /** Rises with each new view. */
  public long number() {
    return number;
  }

  /**
   * Within one epoch, a sequence number always means the same write. A writable store has only
   * epoch 0. A read-only store may have seen a write that then failed, so it starts a new epoch
   * with each memtable.
   */
  public long epoch() {
    return epoch;
  }

  /** Names a keyspace's writes in the {@link FoldCache}. */
  public long historyOf(LiveKeyspace keyspace) {
    return keyspace.history() + epoch;
  }

  /** The last write that is visible in this view. */
  public long sequence() {
    return memtables[0].lastSequence();
  }

  public Memtable active() {
    return memtables[0];
  }

  public int memtableCount() {
    return memtables.length;
  }

  /** A memtable by age: 0 is the active one. */
  public Memtable memtable(int age) {
    return memtables[age];
  }

  /** All memtables, newest first. */
  public List<Memtable> memtables() {
    return List.of(memtables);
  }

  public LiveVersion tables() {
    return tables;
  }

  public Version version() {
    return tables.version();
  }
}

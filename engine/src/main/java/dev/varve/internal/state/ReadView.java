package dev.varve.internal.state;

import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.version.Version;
import java.util.List;

/** The memtables and tables that make up a store between two changes of shape. Immutable. */
public final class ReadView {
  private final long number;
  private final Memtable[] memtables;
  private final LiveVersion tables;

  ReadView(long number, List<Memtable> newestFirst, LiveVersion tables) {
    this.number = number;
    this.memtables = newestFirst.toArray(new Memtable[0]);
    this.tables = tables;
  }

  /** Rises with each new view. */
  public long number() {
    return number;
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

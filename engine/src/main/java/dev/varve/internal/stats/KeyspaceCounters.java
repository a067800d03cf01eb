package dev.varve.internal.stats;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The running totals of one keyspace. {@link KeyspaceStats} says what each means. */
public final class KeyspaceCounters {
  public final LongAdder gets = new LongAdder();
  public final LongAdder seeks = new LongAdder();

  // Only the holder of the write lock adds to these, so they need no atomic addition.
  private final AtomicLong writes = new AtomicLong();
  private final AtomicLong userBytes = new AtomicLong();

  public void countWrite(long bytes) {
    writes.setOpaque(writes.getPlain() + 1);
    userBytes.setOpaque(userBytes.getPlain() + bytes);
  }

  public long writes() {
    return writes.get();
  }

  public long userBytes() {
    return userBytes.get();
  }
}

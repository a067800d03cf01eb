package dev.varve.internal.stats;

import java.util.concurrent.atomic.LongAdder;

/** The running totals of one keyspace. {@link KeyspaceStats} says what each means. */
public final class KeyspaceCounters {
  public final LongAdder gets = new LongAdder();
  public final LongAdder seeks = new LongAdder();

  private final SerialCounter writes = new SerialCounter();
  private final SerialCounter userBytes = new SerialCounter();

  public void countWrite(long bytes) {
    writes.add(1);
    userBytes.add(bytes);
  }

  public long writes() {
    return writes.sum();
  }

  public long userBytes() {
    return userBytes.sum();
  }
}

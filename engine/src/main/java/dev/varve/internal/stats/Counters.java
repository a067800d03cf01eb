package dev.varve.internal.stats;

import dev.varve.observe.Stats;
import java.util.concurrent.atomic.LongAdder;

/** The running totals of one store. {@link Stats} says what each means. */
public final class Counters {
  public final LongAdder userBytes = new LongAdder();
  public final LongAdder logBytes = new LongAdder();
  public final LongAdder logSyncs = new LongAdder();
  public final LongAdder flushBytes = new LongAdder();
  public final LongAdder compactionBytesRead = new LongAdder();
  public final LongAdder compactionBytesWritten = new LongAdder();
  public final LongAdder compactionNanos = new LongAdder();
  public final LongAdder stallNanos = new LongAdder();
  public final LongAdder cacheHits = new LongAdder();
  public final LongAdder cacheMisses = new LongAdder();
  public final LongAdder droppedTailBytes = new LongAdder();
  public final LongAdder leakedHandles = new LongAdder();
}

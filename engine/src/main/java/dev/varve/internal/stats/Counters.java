package dev.varve.internal.stats;

import dev.varve.observe.Stats;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** The running totals of one store. {@link Stats} says what each means. */
public final class Counters {
  private final List<LongAdder> all = new ArrayList<>();

  public final SerialCounter userBytes = new SerialCounter();
  public final SerialCounter logBytes = new SerialCounter();
  public final SerialCounter logWrites = new SerialCounter();

  public final LongAdder logSyncs = counter();
  public final LongAdder flushBytes = counter();
  public final LongAdder compactionBytesRead = counter();
  public final LongAdder compactionBytesWritten = counter();
  public final LongAdder blobBytesWritten = counter();
  public final LongAdder blobBytesCopied = counter();
  public final LongAdder compactionNanos = counter();
  public final LongAdder stalls = counter();
  public final LongAdder stallNanos = counter();
  public final LongAdder turnWaits = counter();
  public final LongAdder turnWaitNanos = counter();
  public final LongAdder cacheHits = counter();
  public final LongAdder cacheMisses = counter();
  public final LongAdder concurrentReads = counter();

  public final LongAdder filterFalsePositives = counter();
  public final LongAdder skippedKeys = counter();
  public final LongAdder conflicts = counter();
  public final LongAdder droppedTailBytes = counter();
  public final LongAdder leakedHandles = counter();

  public final Tally filterRejections = new Tally();

  public final Histogram getLatency = new Histogram();
  public final Histogram writeLatency = new Histogram();
  public final Histogram seekLatency = new Histogram();
  public final Histogram syncLatency = new Histogram();

  /** A copy that goes on counting no further. */
  public Counters copy() {
    Counters copy = new Counters();
    for (int i = 0; i < all.size(); i++) {
      copy.all.get(i).add(all.get(i).sum());
    }
    copy.userBytes.add(userBytes.sum());
    copy.logBytes.add(logBytes.sum());
    copy.logWrites.add(logWrites.sum());
    copy.filterRejections.add(filterRejections.sum());
    copy.getLatency.addAll(getLatency, 1);
    copy.writeLatency.addAll(writeLatency, 1);
    copy.seekLatency.addAll(seekLatency, 1);
    copy.syncLatency.addAll(syncLatency, 1);
    return copy;
  }

  private LongAdder counter() {
    all.add(new LongAdder());
    return all.getLast();
  }
}

package dev.varve.internal.state;

import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.table.Table;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Tells the planner which tables keep slowing seeks down. A seek searches every run that spans its
 * key, and a merge would spare it all but one. Costs are in the bytes that a merge could rewrite in
 * the same time, at about 2 ns for each.
 */
public final class SeekCosts {
  /** Only one seek in so many is counted, since readers share the counts. */
  public static final int SAMPLING = 64;

  /** A search of cached blocks takes half a microsecond. */
  private static final int SEARCH_BYTES = 256;

  /** A block from the page cache takes 3 µs, and one from a fast device over 30. */
  private static final int BUFFERED_READ_BYTES = 4 << 10;

  private static final int DIRECT_READ_BYTES = 16 << 10;

  /** A table that may have cost seeks as much as merging it would. */
  public record Suspect(LiveKeyspace keyspace, Table table) {}

  private final StoreScheduler scheduler;
  private final int readBytes;

  /** Has a table at most once. */
  private final Queue<Suspect> suspects = new ConcurrentLinkedQueue<>();

  public SeekCosts(StoreScheduler scheduler, boolean readsDirectly) {
    this.scheduler = scheduler;
    readBytes = readsDirectly ? DIRECT_READ_BYTES : BUFFERED_READ_BYTES;
  }

  /** Counts a sampled seek in a table that lies over another. */
  public void charge(LiveKeyspace keyspace, Table table, boolean readsBlock) {
    if (table.seekCost.add((long) SAMPLING * (SEARCH_BYTES + (readsBlock ? readBytes : 0)))) {
      suspects.add(new Suspect(keyspace, table));
      scheduler.signal();
    }
  }

  public boolean hasSuspects() {
    return !suspects.isEmpty();
  }

  /** Takes the next suspect. It is queued again once its cost has grown by a quarter. */
  public @Nullable Suspect poll() {
    Suspect next = suspects.poll();
    if (next != null) {
      next.table().seekCost.rearm();
    }
    return next;
  }
}

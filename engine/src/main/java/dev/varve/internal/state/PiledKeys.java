package dev.varve.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.Key;
import dev.varve.internal.scheduler.StoreScheduler;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose operands have piled up in the active memtable, and wait to be folded in the
 * background. So the first read after many merges costs little, and no writer calls a merger.
 */
public final class PiledKeys {
  /** A key that finds no room is noted again after more operands, or is folded by a read. */
  private static final int MAX_KEYS = 256;

  /** A key of a keyspace. */
  public record Piled(LiveKeyspace keyspace, Key key) {}

  private final FoldCache folds;
  private final StoreScheduler scheduler;

  @GuardedBy("this")
  private final SequencedSet<Piled> waiting = new LinkedHashSet<>();

  public PiledKeys(FoldCache folds, StoreScheduler scheduler) {
    this.folds = folds;
    this.scheduler = scheduler;
  }

  /**
   * Called for a new operand with that many versions beneath it. A key that could not be folded is
   * tried again each time their number doubles.
   */
  public void note(LiveKeyspace keyspace, Key key, long versions) {
    if (versions == 0 || versions % FoldCache.MILESTONE_OPERANDS != 0) {
      return;
    }
    long interval = folds.operandsWorthAFold(keyspace.history(), key);
    if (versions % Long.highestOneBit(interval == 0 ? versions : interval) == 0
        && add(new Piled(keyspace, key.copy()))) {
      scheduler.signal();
    }
  }

  public synchronized @Nullable Piled poll() {
    return waiting.isEmpty() ? null : waiting.removeFirst();
  }

  private synchronized boolean add(Piled key) {
    return waiting.size() < MAX_KEYS && waiting.add(key);
  }
}

package dev.varve.internal.schedule;

import dev.varve.error.StoreException;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.WriteHead;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The chores of each second: syncing the log, deleting files, releasing abandoned handles, watching
 * the clock, and flushing a memtable whose deletes and expired entries would otherwise keep their
 * space for ever.
 */
public final class Housekeeper implements Worker {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final StoreState state;
  private final @Nullable WriteHead head;
  private long lastRoundNanos;
  private long lastSyncNanos;
  private long lastRoundSequence = -1;
  private boolean failing;

  /** A read-only store has no head. */
  public Housekeeper(StoreState state, @Nullable WriteHead head) {
    this.state = state;
    this.head = head;
    lastRoundNanos = state.clock().nanoTime();
    lastSyncNanos = lastRoundNanos;
  }

  @Override
  public Progress step() {
    state.snapshots().releaseAbandoned();
    state.tables().trash().deleteSome();
    long now = state.clock().nanoTime();
    if (head == null || state.health().inOutage()) {
      return Progress.IDLE;
    }
    // While flushes make every write durable within the interval, a sync would only slow them.
    if (now - lastSyncNanos >= INTERVAL_NANOS && head.log().exposedNanos() >= INTERVAL_NANOS) {
      lastSyncNanos = now;
      syncLog(head);
    }
    if (now - lastRoundNanos >= INTERVAL_NANOS) {
      lastRoundNanos = now;
      state.events().reportPauses();
      state.time().sample();
      flushGarbage();
      try {
        recordTime(state);
      } catch (StoreException reportedAsAnOutage) {
        // The flush worker replaces the manifest.
      }
    }
    return Progress.IDLE;
  }

  /** Makes the time durable if an open after a crash would need it. That costs a sync. */
  public static void recordTime(StoreState state) {
    if (state.time().hasOutdated(state.views().current().catalog().time())) {
      state.installer().install(Edit.of()); // Every edit carries the time.
    }
  }

  private void syncLog(WriteHead writeHead) {
    try {
      if (state.options().hasLog()) {
        writeHead.sync();
      }
    } catch (StoreException reportedAsAnOutage) {
      // The flush worker replaces the log.
    }
  }

  private void flushGarbage() {
    long sequence = state.views().current().sequence();
    boolean idle = sequence == lastRoundSequence;
    lastRoundSequence = sequence;
    try {
      if (MemtableGarbage.isWorthFlushing(state, idle)) {
        state.memory().requestFlush();
      }
      failing = false;
    } catch (RuntimeException e) {
      if (!failing) {
        state.events().failed("Could not estimate the garbage in memory", e);
      }
      failing = true;
    }
  }
}

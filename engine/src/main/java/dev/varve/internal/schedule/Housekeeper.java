package dev.varve.internal.schedule;

import dev.varve.error.StoreException;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.WriteHead;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The chores of each second: syncing the log, releasing abandoned handles, and flushing an idle
 * memtable whose deletes and expired entries would otherwise keep their space for ever.
 */
public final class Housekeeper implements Worker {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final StoreState state;
  private final @Nullable WriteHead head;
  private long lastRoundNanos;
  private long lastRoundSequence = -1;

  /** A read-only store has no head. */
  public Housekeeper(StoreState state, @Nullable WriteHead head) {
    this.state = state;
    this.head = head;
    lastRoundNanos = state.clock().nanoTime();
  }

  @Override
  public Progress step() {
    state.snapshots().releaseAbandoned();
    long now = state.clock().nanoTime();
    if (head != null && now - lastRoundNanos >= INTERVAL_NANOS && !state.health().inOutage()) {
      lastRoundNanos = now;
      syncLog(head);
      flushIfIdle();
    }
    return Progress.IDLE;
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

  private void flushIfIdle() {
    Memtable active = state.views().current().active();
    boolean idle = active.lastSequence() == lastRoundSequence;
    lastRoundSequence = active.lastSequence();
    try {
      if (idle && active.hasGarbage(state.time()::now)) {
        state.memory().requestFlush();
      }
    } catch (RuntimeException e) {
      state.events().failed("The store's clock threw", e);
    }
  }
}

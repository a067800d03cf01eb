package dev.varve.internal.schedule;

import dev.varve.error.StoreException;
import dev.varve.internal.io.Failures;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Worker;
import dev.varve.internal.write.WriteHead;
import java.util.concurrent.TimeUnit;

/** Syncs the log about once a second, and releases cursors and snapshots that were abandoned. */
public final class SyncWorker implements Worker {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final StoreState state;
  private final WriteHead head;
  private long lastSyncNanos;

  public SyncWorker(StoreState state, WriteHead head) {
    this.state = state;
    this.head = head;
    lastSyncNanos = state.clock().nanoTime();
  }

  @Override
  public Progress step() {
    state.snapshots().releaseAbandoned();
    long now = state.clock().nanoTime();
    if (now - lastSyncNanos >= INTERVAL_NANOS && !state.health().inOutage()) {
      lastSyncNanos = now;
      try {
        head.sync();
      } catch (StoreException e) {
        Failures.warn("The log could not be synced, and is being replaced", e.getCause());
      }
    }
    return Progress.IDLE;
  }
}

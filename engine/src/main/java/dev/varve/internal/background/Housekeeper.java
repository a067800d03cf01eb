package dev.varve.internal.background;

import dev.varve.internal.io.Trash;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.state.PastViews;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.Views;
import org.jspecify.annotations.Nullable;

/**
 * Does a store's periodic chores: syncing the log, deleting files, releasing abandoned handles,
 * watching the clock, and flushing a memtable whose deletes would free much space. Once nothing is
 * left to do, it lets the store rest.
 */
public final class Housekeeper implements Worker {
  private static final long INTERVAL_NANOS = 1_000_000_000;

  private final Snapshots snapshots;
  private final PastViews pastViews;
  private final Views views;
  private final Trash trash;
  private final Clock clock;
  private final StoreScheduler scheduler;
  private final @Nullable WriteChores writeChores;
  private final Idleness idleness;
  private long lastRoundNanos;

  /** {@code writeChores} is null for a read-only store. */
  public Housekeeper(
      Snapshots snapshots,
      PastViews pastViews,
      Views views,
      Trash trash,
      Clock clock,
      StoreScheduler scheduler,
      @Nullable WriteChores writeChores,
      Idleness idleness) {
    this.snapshots = snapshots;
    this.pastViews = pastViews;
    this.views = views;
    this.trash = trash;
    this.clock = clock;
    this.scheduler = scheduler;
    this.writeChores = writeChores;
    this.idleness = idleness;
    lastRoundNanos = clock.nanoTime();
  }

  @Override
  public Progress step() {
    snapshots.releaseAbandoned();
    pastViews.sweep();
    views.reclaim();
    trash.deleteSome();
    long now = clock.nanoTime();
    if (writeChores != null) {
      writeChores.syncIfDue(now);
    }
    if (now - lastRoundNanos >= INTERVAL_NANOS) {
      lastRoundNanos = now;
      if (writeChores != null) {
        writeChores.doRound();
      }
      scheduler.rest(idleness);
    }
    return Progress.IDLE;
  }
}

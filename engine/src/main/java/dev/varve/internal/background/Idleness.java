package dev.varve.internal.background;

import dev.varve.internal.io.Trash;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.Snapshots;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Events;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Says how long a store can rest, without periodic ticks. Anything that could change the answer
 * wakes the store: a write, a slow call, a handle that opens or closes, or a read that finds a row
 * expired or damaged.
 */
public final class Idleness implements LongSupplier {
  /**
   * A leaked handle or an expiring row gives no signal. A store that may have either is checked
   * after as long again as it has been idle, and at least this often.
   */
  private static final long MAX_WATCH_NANOS = 60_000_000_000L;

  private final Views views;
  private final Snapshots snapshots;
  private final Lifecycle lifecycle;
  private final Trash trash;
  private final Events events;
  private final Clock clock;
  private final BooleanSupplier isWriteSideIdle;
  private long busyAtNanos;

  public Idleness(
      Views views,
      Snapshots snapshots,
      Lifecycle lifecycle,
      Trash trash,
      Events events,
      Clock clock,
      BooleanSupplier isWriteSideIdle) {
    this.views = views;
    this.snapshots = snapshots;
    this.lifecycle = lifecycle;
    this.trash = trash;
    this.events = events;
    this.clock = clock;
    this.isWriteSideIdle = isWriteSideIdle;
    busyAtNanos = clock.nanoTime();
  }

  /**
   * Only the housekeeper calls this, once a second. It visits each keyspace before allowing a rest.
   */
  @Override
  public long getAsLong() {
    long now = clock.nanoTime();
    if (!lifecycle.isAtRest()
        || !isWriteSideIdle.getAsBoolean()
        || views.hasRetired()
        || !trash.isEmpty()
        || events.hasUndelivered()) {
      busyAtNanos = now;
      return 0;
    }
    boolean watches =
        snapshots.size() > 0
            || views.current().tables().keyspaces().stream().anyMatch(LiveKeyspace::mayExpire);
    return watches ? Math.min(now - busyAtNanos, MAX_WATCH_NANOS) : Scheduler.FOREVER;
  }
}

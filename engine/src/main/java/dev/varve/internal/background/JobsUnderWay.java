package dev.varve.internal.background;

import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.state.Health;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.Views;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A snapshot of the flushes and compactions that are running. It can tell later whether all have
 * ended, without the jobs having to report to it.
 */
public final class JobsUnderWay implements BooleanSupplier {
  private final Views views;
  private final BacklogMeter meter;
  private final List<Compaction> compactions;
  private final long flushingUpTo;

  public JobsUnderWay(Views views, Health health, BacklogMeter meter) {
    this.views = views;
    this.meter = meter;
    compactions = List.copyOf(meter.running);
    // The flush that ends an outage takes the active memtable too.
    int newest = health.inOutage() ? 0 : 1;
    ReadView view = views.current();
    flushingUpTo = newest < view.memtableCount() ? view.memtable(newest).lastSequence() : 0;
  }

  /** Whether all have ended. Gets ask this, so it allocates nothing. */
  @Override
  public boolean getAsBoolean() {
    for (int i = 0; i < compactions.size(); i++) {
      if (meter.running.contains(compactions.get(i))) {
        return false;
      }
    }
    return views.current().version().flushed().lastSequence() >= flushingUpTo;
  }
}

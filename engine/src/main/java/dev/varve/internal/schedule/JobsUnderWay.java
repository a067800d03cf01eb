package dev.varve.internal.schedule;

import dev.varve.internal.compaction.Compaction;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The flushes and compactions of one moment. It tells when all have ended, with no help of theirs.
 */
public final class JobsUnderWay implements BooleanSupplier {
  private final StoreState state;
  private final BacklogMeter meter;
  private final List<Compaction> compactions;
  private final long flushingUpTo;

  public JobsUnderWay(StoreState state, BacklogMeter meter) {
    this.state = state;
    this.meter = meter;
    compactions = List.copyOf(meter.running);
    // The flush that ends an outage takes the active memtable too.
    int newest = state.health().inOutage() ? 0 : 1;
    ReadView view = state.views().current();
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
    return state.views().current().catalog().flushed().lastSequence() >= flushingUpTo;
  }
}

package dev.varve.internal.scheduler;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** Holds a compaction back, between two of its steps, while more urgent jobs take its core. */
final class Preemption {
  /** A job that is behind gets a step this often, or a busy store could starve another. */
  private static final long TURN_NANOS = 5_000_000;

  /** The longest that a step is held back for the sake of flushes. */
  private static final long COURTESY_NANOS = 250_000_000;

  private final int cores;
  private final Map<Scheduler.Lane, LaneThreads> lanes;

  Preemption(int cores, Map<Scheduler.Lane, LaneThreads> lanes) {
    this.cores = cores;
    this.lanes = lanes;
  }

  /**
   * Giving way to flushes too leaves more cores to the application, but is a courtesy: it ends once
   * writers would pay for it.
   *
   * @param index the job's place among those of its lane; the last are the first to give way
   */
  void giveWay(Scheduler.Lane lane, int index, WorkerGroup.Member member) {
    offerCore(member.worker);
    if (lane != Scheduler.Lane.LEVEL_0 && lane != Scheduler.Lane.COMPACTION) {
      return;
    }
    long start = System.nanoTime();
    for (long now = start;
        !member.isRemoved && !member.worker.isAwaited();
        now = System.nanoTime()) {
      // Another store's urgent work may be waiting for this thread.
      boolean isBehind =
          member.worker.isBehind()
              || (now != start && requireNonNull(lanes.get(lane)).hasUrgentInQueue());
      synchronized (this) {
        int ahead =
            index + (lane == Scheduler.Lane.COMPACTION ? jobs(Scheduler.Lane.LEVEL_0, now) : 0);
        ahead += !isBehind && now - start < COURTESY_NANOS ? jobs(Scheduler.Lane.FLUSH, now) : 0;
        if (ahead < cores || (isBehind && now - start >= TURN_NANOS)) {
          return;
        }
        Waiting.upTo(this, TURN_NANOS);
      }
    }
  }

  synchronized void partEnded() {
    notifyAll();
  }

  private int jobs(Scheduler.Lane lane, long now) {
    return requireNonNull(lanes.get(lane)).jobs(now);
  }

  /**
   * Linux may queue a waking thread behind this one even while a core is idle, and look again only
   * at its next tick, 4 ms later. Yielding costs a share of a busy CPU, so urgent work does not.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private static void offerCore(Worker worker) {
    if (!worker.isBehind() && !worker.isAwaited()) {
      Thread.yield();
    }
  }
}

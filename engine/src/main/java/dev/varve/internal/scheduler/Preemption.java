package dev.varve.internal.scheduler;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * Pauses a compaction between two of its steps while more urgent jobs need its core.
 *
 * <p>A job waits while the jobs that rank above it fill as many cores as a lane has threads,
 * whichever store they belong to. Merges of level 0 rank above other compactions. Flushes rank
 * above both, unless the job's store is close to being paced. A compaction that a caller is waiting
 * for never pauses.
 */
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
   * Waits until the job may take its next step. Waiting for flushes only serves to leave more cores
   * to the application, so it stops as soon as it would slow writers.
   *
   * @param index the job's rank within its lane; the highest rank is the first to wait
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
   * Yields the core. Linux may queue a waking thread behind this one even while another core is
   * idle, and correct that only at its next tick, 4 ms later. Urgent work does not yield, since on
   * a busy machine that would cost it CPU time.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private static void offerCore(Worker worker) {
    if (!worker.isBehind() && !worker.isAwaited()) {
      Thread.yield();
    }
  }
}

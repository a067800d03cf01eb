package dev.varve.internal.scheduler;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one lane, and the queue of stores that have signalled, in order of arrival. A
 * thread stays with a worker until that worker's part of a job ends, so the number of threads, not
 * of stores, bounds the buffers in use.
 *
 * <p>One store must not hold up another. When a thread is stuck on a slow disk or in the
 * application's code, an extra <em>stand-in</em> thread takes its place for as long as that lasts.
 */
@SuppressWarnings("ReferenceEquality")
final class LaneThreads {
  /**
   * A sync or a listener waits this long for a thread before the threads are doubled. Ten doublings
   * serve a thousand stores, and take half a second.
   */
  private static final long PATIENCE_NANOS = 50_000_000;

  /** Stores sync once a second, so an extra thread is likely to be needed again by then. */
  private static final long LINGER_NANOS = 5_000_000_000L;

  private final Scheduler.Lane lane;
  private final boolean runsJobs;
  private final int permits;
  private final Preemption preemption;
  private final List<Runner> runners = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  // The queue is linked through its groups, so a change allocates nothing and cannot fail half way.
  @GuardedBy("this")
  private @Nullable WorkerGroup first;

  @GuardedBy("this")
  private @Nullable WorkerGroup last;

  @GuardedBy("this")
  private int queued;

  @GuardedBy("this")
  private int idle;

  LaneThreads(Scheduler.Lane lane, int threadsPerLane, Preemption preemption) {
    this.lane = lane;
    this.preemption = preemption;
    runsJobs = lane != Scheduler.Lane.SYNC && lane != Scheduler.Lane.LISTENER;
    permits = runsJobs ? threadsPerLane : 1;
    for (int index = 0; index < permits; index++) {
      runners.add(new Runner(index));
    }
  }

  static Thread daemon(String name, Runnable task) {
    return Thread.ofPlatform()
        .daemon()
        .inheritInheritableThreadLocals(false)
        .name(name)
        .unstarted(task);
  }

  synchronized void start() {
    for (Runner runner : runners) {
      if (runner.thread.getState() == Thread.State.NEW) {
        runner.thread.start();
      }
    }
  }

  synchronized void request(WorkerGroup group) {
    group.isWanted = true;
    if (!group.isQueued && !group.isSearched) {
      group.queuedAtNanos = System.nanoTime();
      if (last == null) {
        first = group;
      } else {
        last.next = group;
      }
      last = group;
      group.isQueued = true;
      queued++;
      notify();
    }
  }

  /** Adds threads if the head of the queue has waited too long. Returns when to check again. */
  synchronized long relieve(long now) {
    if (first == null) {
      return Scheduler.FOREVER;
    }
    if (idle > 0) {
      notifyAll(); // An Error may have prevented the notify in request().
    } else if (now - first.queuedAtNanos >= PATIENCE_NANOS) {
      start(); // The system may have refused a thread last time.
      int more = Math.min(queued, runsJobs ? permits - notStuck(now) : runners.size());
      for (int i = 0; i < more; i++) {
        runners.add(new Runner(runners.size()));
      }
      start();
    }
    return PATIENCE_NANOS;
  }

  /**
   * Counts the threads that are running a part of a job and are not stuck. It visits each thread.
   */
  int jobs(long now) {
    int jobs = 0;
    for (Runner runner : runners) {
      WorkerGroup.Member member = runner.current;
      jobs += member != null && runner.hasJob && !member.isStuck(now) ? 1 : 0;
    }
    return jobs;
  }

  /**
   * Whether a queued store has work that a caller awaits or that is behind. It walks the whole
   * queue.
   */
  synchronized boolean hasUrgentInQueue() {
    for (WorkerGroup group = first; group != null; group = group.next) {
      for (WorkerGroup.Member member : group.members) {
        if (member.worker.isAwaited() || member.worker.isBehind()) {
          return true;
        }
      }
    }
    return false;
  }

  void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    runners.forEach(runner -> Waiting.join(runner.thread));
  }

  private int notStuck(long now) {
    int count = 0;
    for (Runner runner : runners) {
      WorkerGroup.Member member = runner.current;
      count += member == null || !member.isStuck(now) ? 1 : 0;
    }
    return count;
  }

  /** One thread of the lane. It is a stand-in if its index is at least the number of permits. */
  private final class Runner {
    final int index;
    final Thread thread;
    volatile WorkerGroup.@Nullable Member current;
    volatile boolean hasJob;

    /** The group whose workers it is trying. No other thread does so meanwhile. */
    private @Nullable WorkerGroup searched;

    Runner(int index) {
      this.index = index;
      // Both lanes of compaction share a name, for tools that sum their time.
      boolean isLevel0 = lane == Scheduler.Lane.LEVEL_0;
      String kind = (isLevel0 ? Scheduler.Lane.COMPACTION : lane).name().toLowerCase(Locale.ROOT);
      String suffix =
          index >= permits ? "stand-in" : String.valueOf(isLevel0 ? permits + index : index);
      thread = daemon("varve-" + kind + "-" + suffix, this::serve);
    }

    private void serve() {
      while (!closed) {
        try {
          Thread.interrupted(); // A listener or merger may have left the flag set.
          endSearch();
          if (awaitGroup()) {
            search(requireNonNull(searched));
          } else if (index >= permits) {
            runners.remove(this);
            return;
          }
        } catch (Throwable triedAgainAtTheNextTick) {
          // Even going through the workers needs heap.
        }
      }
    }

    /** Waits for a group to serve. Returns false if this thread is no longer needed. */
    private boolean awaitGroup() {
      boolean isStandIn = index >= permits;
      long start = System.nanoTime();
      synchronized (LaneThreads.this) {
        for (long now = start; !closed; now = System.nanoTime()) {
          if (isStandIn && (now - start >= LINGER_NANOS || (runsJobs && notStuck(now) > permits))) {
            LaneThreads.this.notify(); // The wake-up may have been meant for a thread that stays.
            return false;
          }
          WorkerGroup group = first;
          if (group != null) {
            first = group.next;
            last = first == null ? null : last;
            queued--;
            group.next = null;
            group.isQueued = false;
            group.isWanted = false;
            group.isSearched = true;
            searched = group;
            return true;
          }
          idle++;
          try {
            Waiting.upTo(LaneThreads.this, isStandIn ? LINGER_NANOS : Scheduler.FOREVER);
          } finally {
            idle--;
          }
        }
        return false;
      }
    }

    private void search(WorkerGroup group) {
      for (WorkerGroup.Member member : group.members) {
        if (run(group, member)) {
          group.store.signal();
          return;
        }
      }
    }

    private void endSearch() {
      WorkerGroup group = searched;
      if (group != null) {
        synchronized (LaneThreads.this) {
          group.isSearched = false;
          searched = null;
          if (group.isWanted) {
            request(group);
          }
        }
      }
    }

    /** Returns whether the worker did anything. */
    private boolean run(WorkerGroup group, WorkerGroup.Member member) {
      synchronized (member) {
        if (member.thread != null || member.isRemoved) {
          return false;
        }
        member.thread = thread;
      }
      try {
        current = member;
        Worker.Progress progress = member.step();
        if (progress == Worker.Progress.WORKING) {
          request(group); // The store may have work for another thread too.
          endSearch();
          finishPart(member);
        }
        return progress != Worker.Progress.IDLE;
      } catch (Throwable leftToItsNextStep) {
        return searched == null;
      } finally {
        current = null;
        synchronized (member) {
          member.thread = null;
          member.notifyAll();
        }
      }
    }

    /** How many threads with a lower index have a job. */
    private int rank() {
      int rank = 0;
      for (Runner other : runners) {
        rank += other.index < index && other.hasJob ? 1 : 0;
      }
      return Math.min(rank, permits - 1);
    }

    private void finishPart(WorkerGroup.Member member) {
      try {
        hasJob = true;
        do {
          preemption.giveWay(lane, rank(), member);
        } while (!member.isRemoved && member.step() == Worker.Progress.WORKING);
      } finally {
        hasJob = false;
        preemption.partEnded();
      }
    }
  }
}

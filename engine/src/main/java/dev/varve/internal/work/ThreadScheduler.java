package dev.varve.internal.work;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs workers on daemon threads. A thread stays with a worker until its job ends, so the buffers
 * in use are bounded by the threads and not by the stores.
 *
 * <p>No {@code Throwable} ends a thread, and waiting allocates nothing, so all of them outlast a
 * full heap.
 */
@SuppressWarnings({"ReferenceEquality", "EnumOrdinal"})
public final class ThreadScheduler implements Scheduler {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long BEHIND_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final Object changed = new Object();
  private final List<Member> members = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final int threadsPerLane;
  private volatile boolean closed;

  // Written under the monitor of changed.
  private volatile long signals;
  private final int[] jobsByLane = new int[Lane.values().length];

  private static final class Member {
    final Lane lane;
    final Worker worker;
    volatile boolean removed;

    /** Guarded by this. */
    @Nullable Thread stepper;

    Member(Lane lane, Worker worker) {
      this.lane = lane;
      this.worker = worker;
    }
  }

  /**
   * Has the given number of threads for each lane of flushes or compactions, and one for others.
   * They start with the first worker.
   */
  public ThreadScheduler(int threadsPerLane) {
    this.threadsPerLane = threadsPerLane;
    for (Lane lane : Lane.values()) {
      for (int i = 0; i < (lane == Lane.SYNC || lane == Lane.LISTENER ? 1 : threadsPerLane); i++) {
        int index = i;
        threads.add(
            Thread.ofPlatform()
                .daemon()
                .inheritInheritableThreadLocals(false)
                .name(nameOf(lane, index))
                .unstarted(() -> serve(lane, index)));
      }
    }
  }

  @Override
  public void add(Lane lane, Worker worker) {
    synchronized (threads) {
      threads.stream().filter(it -> it.getState() == Thread.State.NEW).forEach(Thread::start);
    }
    members.add(new Member(lane, worker));
    signal();
  }

  @Override
  public void remove(Worker worker) {
    for (Member member : members) {
      if (member.worker.equals(worker)) {
        member.removed = true;
        signal(); // Its job may be pre-empted.
        synchronized (member) {
          Waiting.until(
              member, () -> member.stepper == null || member.stepper == Thread.currentThread());
        }
      }
    }
    members.removeIf(member -> member.worker.equals(worker));
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate")
  public void signal() {
    synchronized (changed) {
      signals++;
      changed.notifyAll();
    }
  }

  @Override
  public boolean await(BooleanSupplier condition, long timeoutNanos) {
    long start = System.nanoTime();
    while (true) {
      long seen = signals;
      Headroom.require(); // The work that is waited for does not go on without it.
      if (condition.getAsBoolean()) {
        return true;
      }
      long left = timeoutNanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      sleepUntilSignal(seen, left);
    }
  }

  @Override
  public void close() {
    closed = true;
    signal();
    for (Thread thread : threads) {
      for (int attempt = 0; thread.isAlive() && thread != Thread.currentThread(); attempt++) {
        Waiting.backOff(attempt);
      }
    }
  }

  /** The threads of both lanes of compaction share a name, for tools that sum their time. */
  private String nameOf(Lane lane, int index) {
    return lane == Lane.SHALLOW
        ? nameOf(Lane.COMPACTION, threadsPerLane + index)
        : "varve-" + lane.name().toLowerCase(Locale.ROOT) + "-" + index;
  }

  private void serve(Lane lane, int index) {
    while (!closed) {
      try {
        long seen = signals;
        try {
          for (Member member : members) {
            if (member.lane == lane && runJob(member, index)) {
              signal();
            }
          }
        } finally {
          Thread.interrupted(); // A listener or merger may have left the flag set.
          sleepUntilSignal(closed ? -1 : seen, TICK_NANOS);
        }
      } catch (Throwable triedAgainInTheNextRound) {
        // Even going through the members needs heap.
      }
    }
  }

  /** Returns whether the worker did anything. */
  private boolean runJob(Member member, int index) {
    Thread self = Thread.currentThread();
    synchronized (member) {
      if (member.stepper != null || member.removed) {
        return false;
      }
      member.stepper = self;
    }
    try {
      Worker.Progress progress = step(member);
      if (progress == Worker.Progress.WORKING) {
        finishJob(member, index);
      }
      return progress != Worker.Progress.IDLE;
    } catch (Throwable leftToItsNextStep) {
      return false; // The other stores still need this thread.
    } finally {
      synchronized (member) {
        member.stepper = null;
        member.notifyAll();
      }
    }
  }

  private static Worker.Progress step(Member member) {
    Headroom.requireInBackground();
    return member.worker.step();
  }

  private void finishJob(Member member, int index) {
    int lane = member.lane.ordinal();
    synchronized (changed) {
      jobsByLane[lane]++;
    }
    try {
      do {
        offerCore(member.worker);
        if (member.lane == Lane.SHALLOW || member.lane == Lane.COMPACTION) {
          giveWay(member, index);
        }
      } while (!member.removed && step(member) == Worker.Progress.WORKING);
    } finally {
      synchronized (changed) {
        jobsByLane[lane]--;
      }
    }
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

  /**
   * Waits while more urgent jobs take the place of this thread. Giving way to flushes too leaves
   * more cores to the application, but is a courtesy: it ends once writers would pay for it.
   */
  private void giveWay(Member member, int index) {
    IntSupplier ahead = () -> index + (member.lane == Lane.COMPACTION ? jobsIn(Lane.SHALLOW) : 0);
    await(
        () ->
            isExcused(member)
                || member.worker.isBehind()
                || ahead.getAsInt() + jobsIn(Lane.FLUSH) < threadsPerLane,
        TICK_NANOS);
    BooleanSupplier hasTurn = () -> isExcused(member) || ahead.getAsInt() < threadsPerLane;
    while (!await(hasTurn, BEHIND_WAIT_NANOS) && !member.worker.isBehind()) {
      // A job that is behind gets a step now and then, or a busy store could starve another.
    }
  }

  private static boolean isExcused(Member member) {
    return member.removed || member.worker.isAwaited();
  }

  private int jobsIn(Lane lane) {
    synchronized (changed) {
      return jobsByLane[lane.ordinal()];
    }
  }

  /** It may also end early, and ends within a tick. */
  private void sleepUntilSignal(long seen, long nanos) {
    synchronized (changed) {
      if (signals == seen) {
        Waiting.on(changed, nanos);
      }
    }
  }
}

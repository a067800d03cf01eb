package dev.varve.internal.work;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/**
 * Runs workers on daemon threads. A thread stays with a worker until its job ends, so the buffers
 * in use are bounded by the threads and not by the stores.
 */
public final class ThreadScheduler implements Scheduler {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long BEHIND_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final List<Member> members = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicLong signals = new AtomicLong();
  private final Map<Lane, AtomicInteger> jobsByLane = new EnumMap<>(Lane.class);
  private final int threadsPerLane;
  private volatile boolean closed;

  private static final class Member {
    final Lane lane;
    final Worker worker;
    final ReentrantLock stepping = new ReentrantLock();
    volatile boolean removed;

    Member(Lane lane, Worker worker) {
      this.lane = lane;
      this.worker = worker;
    }
  }

  /**
   * Starts the given number of threads for each lane of flushes or compactions, and one for others.
   */
  public ThreadScheduler(int threadsPerLane) {
    this.threadsPerLane = threadsPerLane;
    for (Lane lane : Lane.values()) {
      jobsByLane.put(lane, new AtomicInteger());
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
    threads.forEach(Thread::start);
  }

  @Override
  public void add(Lane lane, Worker worker) {
    members.add(new Member(lane, worker));
    signal();
  }

  @Override
  public void remove(Worker worker) {
    for (Member member : members) {
      if (member.worker.equals(worker)) {
        member.removed = true;
        signal(); // Its job may be pre-empted.
        Waiting.tryLock(member.stepping, FOREVER);
        member.stepping.unlock();
      }
    }
    members.removeIf(member -> member.worker.equals(worker));
  }

  @Override
  public void signal() {
    lock.lock();
    try {
      signals.incrementAndGet();
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean await(BooleanSupplier condition, long timeoutNanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (true) {
        long seen = signals.get();
        if (condition.getAsBoolean()) {
          return true;
        }
        long left = timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        interrupted |= sleepUntilSignal(seen, Math.min(left, TICK_NANOS));
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    signal();
    for (Thread thread : threads) {
      for (int attempt = 0; thread.isAlive(); attempt++) {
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
    for (long seen = signals.get(); !closed; seen = signals.get()) {
      for (Member member : members) {
        if (member.lane == lane && runJob(member, index)) {
          signal();
        }
      }
      sleepUntilSignal(seen, TICK_NANOS);
    }
  }

  /** Returns whether the worker did anything. */
  private boolean runJob(Member member, int index) {
    if (!member.stepping.tryLock()) {
      return false;
    }
    try {
      Worker.Progress progress = member.removed ? Worker.Progress.IDLE : member.worker.step();
      if (progress == Worker.Progress.WORKING) {
        finishJob(member, index);
      }
      return progress != Worker.Progress.IDLE;
    } catch (RuntimeException | Error e) {
      // Even reporting a failure can run out of heap. The other stores still need this thread.
      return false;
    } finally {
      member.stepping.unlock();
    }
  }

  private void finishJob(Member member, int index) {
    jobsIn(member.lane).incrementAndGet();
    try {
      do {
        offerCore(member.worker);
        if (member.lane == Lane.SHALLOW || member.lane == Lane.COMPACTION) {
          giveWay(member, index);
        }
      } while (!member.removed && member.worker.step() == Worker.Progress.WORKING);
    } finally {
      jobsIn(member.lane).decrementAndGet();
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
    IntSupplier ahead =
        () -> index + (member.lane == Lane.COMPACTION ? jobsIn(Lane.SHALLOW).get() : 0);
    await(
        () ->
            isExcused(member)
                || member.worker.isBehind()
                || ahead.getAsInt() + jobsIn(Lane.FLUSH).get() < threadsPerLane,
        TICK_NANOS);
    BooleanSupplier hasTurn = () -> isExcused(member) || ahead.getAsInt() < threadsPerLane;
    while (!await(hasTurn, BEHIND_WAIT_NANOS) && !member.worker.isBehind()) {
      // A job that is behind gets a step now and then, or a busy store could starve another.
    }
  }

  private static boolean isExcused(Member member) {
    return member.removed || member.worker.isAwaited();
  }

  private AtomicInteger jobsIn(Lane lane) {
    return requireNonNull(jobsByLane.get(lane));
  }

  /** Returns whether the sleep was interrupted. */
  private boolean sleepUntilSignal(long seen, long nanos) {
    lock.lock();
    try {
      long left = nanos;
      while (signals.get() == seen && left > 0) {
        left = changed.awaitNanos(left);
      }
      return false;
    } catch (InterruptedException e) {
      return true;
    } finally {
      lock.unlock();
    }
  }
}

package dev.varve.internal.work;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Runs workers on daemon threads. A thread stays with a worker until its job ends, so the buffers
 * in use are bounded by the threads and not by the stores.
 */
public final class ThreadScheduler implements Scheduler {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final List<Member> members = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicLong signals = new AtomicLong();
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

    /** Waits for the step in progress, after which there is no other. */
    void retire() {
      removed = true;
      Waiting.tryLock(stepping, FOREVER);
      stepping.unlock();
    }
  }

  /**
   * Starts the given number of threads each for flushes and compactions, and one per other lane.
   */
  public ThreadScheduler(int threadsPerLane) {
    for (Lane lane : Lane.values()) {
      for (int i = 0;
          i < (lane == Lane.FLUSH || lane == Lane.COMPACTION ? threadsPerLane : 1);
          i++) {
        threads.add(
            Thread.ofPlatform()
                .daemon()
                .inheritInheritableThreadLocals(false)
                .name("varve-" + lane.name().toLowerCase(Locale.ROOT) + "-" + i)
                .unstarted(() -> serve(lane)));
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
        member.retire();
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

  private void serve(Lane lane) {
    for (long seen = signals.get(); !closed; seen = signals.get()) {
      for (Member member : members) {
        if (member.lane == lane && runJob(member)) {
          signal();
        }
      }
      sleepUntilSignal(seen, TICK_NANOS);
    }
  }

  /** Returns whether the worker did anything. */
  private static boolean runJob(Member member) {
    if (!member.stepping.tryLock()) {
      return false;
    }
    try {
      Worker.Progress progress = Worker.Progress.WORKING;
      while (progress == Worker.Progress.WORKING && !member.removed) {
        progress = member.worker.step();
      }
      return progress == Worker.Progress.FINISHED;
    } catch (RuntimeException | Error e) {
      // Even reporting a failure can run out of heap. The other stores still need this thread.
      return false;
    } finally {
      member.stepping.unlock();
    }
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

package dev.varve.internal.scheduler;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The workers that one store has in one lane. The group is a single entry of the lane's queue. */
@SuppressWarnings("ReferenceEquality")
final class WorkerGroup {
  /** A worker, and the thread that has it. */
  static final class Member {
    final Worker worker;
    volatile boolean isRemoved;
    volatile boolean isInStep;
    volatile long stepStartNanos;

    @GuardedBy("this")
    @Nullable Thread thread;

    Member(Worker worker) {
      this.worker = worker;
    }

    Worker.Progress step() {
      Headroom.requireInBackground();
      stepStartNanos = System.nanoTime();
      isInStep = true;
      try {
        return worker.step();
      } finally {
        isInStep = false;
      }
    }

    /** A step normally takes about a millisecond, or at most as long as the sync of a table. */
    boolean isStuck(long now) {
      return isInStep && now - stepStartNanos > STUCK_NANOS;
    }
  }

  private static final long STUCK_NANOS = 1_000_000_000;

  final StoreScheduler store;
  final List<Member> members = new CopyOnWriteArrayList<>();

  /** Its place in the ready queue. Only {@link LaneThreads} uses these, under its own monitor. */
  @Nullable WorkerGroup next;

  boolean isQueued;
  boolean isSearched;
  boolean isWanted;
  long queuedAtNanos;

  private final LaneThreads lane;

  WorkerGroup(LaneThreads lane, StoreScheduler store) {
    this.lane = lane;
    this.store = store;
  }

  void add(Worker worker) {
    members.add(new Member(worker));
  }

  void remove(Worker worker) {
    for (Member member : members) {
      if (member.worker.equals(worker)) {
        member.isRemoved = true;
        synchronized (member) {
          while (member.thread != null && member.thread != Thread.currentThread()) {
            Waiting.on(member);
          }
        }
      }
    }
    members.removeIf(member -> member.worker.equals(worker));
  }

  boolean isEmpty() {
    return members.isEmpty();
  }

  /** Asks the lane for a thread, which will step each worker that is not already running. */
  void request() {
    if (!isEmpty()) {
      lane.request(this);
    }
  }

  boolean isStuck(long now) {
    return members.stream().anyMatch(member -> member.isStuck(now));
  }
}

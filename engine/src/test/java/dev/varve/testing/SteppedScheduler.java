package dev.varve.testing;

import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * A scheduler with no threads, and the virtual clock that goes with it. Workers take steps only
 * when the test says so or the store waits, in an order that the seed decides. Time passes only
 * when the test says so or a wait finds nothing to do. As in production, a store that rests gets no
 * steps. One thread at a time may use it.
 */
public final class SteppedScheduler implements Scheduler, Clock {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final int MAX_ROUNDS_PER_WAIT = 200_000;

  private record Member(Client store, Lane lane, Worker worker) {}

  private final Random random;
  private final List<Member> members = new ArrayList<>();
  private final List<Member> stepping = new ArrayList<>();
  private final Set<Lane> paused = EnumSet.noneOf(Lane.class);
  private Runnable afterStep = () -> {};
  private volatile long nowNanos;
  private volatile boolean isSignalled;
  private LongSupplier wallClock = System::currentTimeMillis;

  public SteppedScheduler(long seed) {
    random = new Random(seed);
  }

  @Override
  public long nanoTime() {
    return nowNanos;
  }

  @Override
  public long currentTimeMillis() {
    return wallClock.getAsLong();
  }

  /** Replaces the system's wall clock. */
  public void setWallClock(LongSupplier millis) {
    wallClock = millis;
  }

  public void advance(Duration time) {
    nowNanos = Math.addExact(nowNanos, time.toNanos());
  }

  /** Runs a check after every step. */
  public void afterEachStep(Runnable check) {
    afterStep = check;
  }

  /** Gives a lane no steps until {@link #resume}, as if its thread were stuck. */
  public void pause(Lane lane) {
    paused.add(lane);
  }

  public void resume(Lane lane) {
    paused.remove(lane);
  }

  /** Steps each worker of a lane once. Returns whether any had something to do. */
  public boolean step(Lane lane) {
    return stepEach(lane) > 0;
  }

  /** The same, and returns how many had. */
  public int stepEach(Lane lane) {
    int worked = 0;
    for (Member member : List.copyOf(members)) {
      worked += member.lane == lane && step(member) ? 1 : 0;
    }
    return worked;
  }

  /** Steps one worker that has something to do. Returns false if none has. */
  public boolean stepAny() {
    List<Member> order = new ArrayList<>(members);
    Collections.shuffle(order, random);
    for (Member member : order) {
      if (step(member)) {
        return true;
      }
    }
    return false;
  }

  /** Steps until no worker has anything to do at the present time. */
  public void runUntilIdle() {
    await(
        () -> {
          isSignalled = false;
          return !stepAny() && !isSignalled; // An idle step may still give another work.
        },
        FOREVER);
  }

  public int workerCount() {
    return members.size();
  }

  /** Whether no store would get a step. */
  public boolean allRest() {
    return members.stream().allMatch(member -> member.store.isResting());
  }

  @Override
  public StoreScheduler forStore() {
    return new Client();
  }

  /** A wait that would never end is an {@link AssertionError}. */
  public boolean await(BooleanSupplier condition, long timeoutNanos) {
    long start = nowNanos;
    for (int round = 0; !condition.getAsBoolean(); round++) {
      if (nowNanos - start >= timeoutNanos) {
        return false;
      }
      if (round == MAX_ROUNDS_PER_WAIT) {
        throw new AssertionError("The store hangs");
      }
      if (!stepAny()) {
        advance(TICK);
      }
    }
    return true;
  }

  /** Does nothing, so that one scheduler can serve a store again after a reopen. */
  @Override
  public void close() {}

  /** A test may step from inside an operation, and so from inside another worker's step. */
  private boolean step(Member member) {
    if (paused.contains(member.lane) || member.store.isResting() || stepping.contains(member)) {
      return false;
    }
    stepping.add(member);
    Worker.Progress progress;
    try {
      progress = member.worker.step();
    } finally {
      stepping.remove(member);
    }
    afterStep.run();
    return progress != Worker.Progress.IDLE;
  }

  private final class Client implements StoreScheduler {
    private volatile boolean hasBegunRest;
    private long restStartNanos;
    private long restNanos;

    @Override
    public void add(Lane lane, Worker worker) {
      members.add(new Member(this, lane, worker));
    }

    @Override
    public void remove(Worker worker) {
      members.removeIf(member -> member.worker.equals(worker));
    }

    @Override
    public void signal() {
      isSignalled = true;
      hasBegunRest = false;
    }

    @Override
    public void rest(LongSupplier nanos) {
      restNanos = 0;
      restStartNanos = nowNanos;
      hasBegunRest = true;
      restNanos = nanos.getAsLong();
    }

    @Override
    public void wake() {
      hasBegunRest = false;
    }

    @Override
    public boolean isStuck(Lane lane) {
      return false;
    }

    @Override
    public boolean await(BooleanSupplier condition, long timeoutNanos) {
      return SteppedScheduler.this.await(condition, timeoutNanos);
    }

    boolean isResting() {
      return hasBegunRest && nowNanos - restStartNanos < restNanos;
    }
  }
}

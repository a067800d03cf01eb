package dev.varve.internal.scheduler;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Runs workers on daemon threads: a {@link LaneThreads} for each lane, and a timer for the ticks of
 * the stores. While all stores rest, no thread wakes.
 *
 * <p>No {@code Throwable} ends a thread, and neither signalling nor waiting allocates, so all of
 * them outlast a full heap.
 */
public final class ThreadScheduler implements Scheduler {
  private static final long TICK_NANOS = 250_000_000;

  private final Map<Lane, LaneThreads> lanes = new EnumMap<>(Lane.class);
  private final Set<Client> clients = new CopyOnWriteArraySet<>();
  private final Thread timer = LaneThreads.daemon("varve-timer", this::keepTime);
  private final Object alarm = new Object();

  @GuardedBy("alarm")
  private boolean hasNews;

  private volatile boolean closed;

  /** The timer's own. It is set here, since the timer must make no call outside its try block. */
  private long nextTick = System.nanoTime();

  /**
   * Has this many threads for each lane of flushes or compactions. They start with the first
   * worker.
   */
  public ThreadScheduler(int threadsPerLane) {
    Preemption preemption = new Preemption(threadsPerLane, lanes);
    for (Lane lane : Lane.values()) {
      lanes.put(lane, new LaneThreads(lane, threadsPerLane, preemption));
    }
  }

  @Override
  public StoreScheduler forStore() {
    return new Client();
  }

  @Override
  public void close() {
    closed = true;
    synchronized (alarm) {
      hasNews = true;
      alarm.notifyAll();
    }
    Waiting.join(timer); // First, since it starts threads.
    lanes.values().forEach(LaneThreads::close);
  }

  /**
   * The timer goes first, since it starts any thread that an Error leaves out and a store needs.
   */
  private synchronized void start() {
    if (timer.getState() == Thread.State.NEW) {
      timer.start();
    }
    lanes.values().forEach(LaneThreads::start);
  }

  private void keepTime() {
    while (!closed) {
      long sleepNanos = TICK_NANOS;
      try {
        try {
          long now = System.nanoTime();
          boolean isTick = now - nextTick >= 0;
          nextTick = isTick ? now + TICK_NANOS : nextTick;
          sleepNanos = goRound(now, isTick, nextTick - now);
        } finally {
          sleep(sleepNanos);
        }
      } catch (Throwable triedAgainInTheNextRound) {
        // Even going through the stores needs heap.
      }
    }
  }

  /**
   * Ticks the stores and relieves the lanes, at a few loads each. Returns how long the timer may
   * sleep.
   */
  private long goRound(long now, boolean isTick, long nanosToTick) {
    long sleepNanos = FOREVER;
    for (Client client : clients) {
      long restLeft = client.restLeft(now);
      if (restLeft <= 0 && isTick) {
        client.signal();
      }
      sleepNanos = Math.min(sleepNanos, Math.max(restLeft, nanosToTick));
    }
    for (LaneThreads lane : lanes.values()) {
      sleepNanos = Math.min(sleepNanos, lane.relieve(now));
    }
    return sleepNanos;
  }

  private void sleep(long nanos) {
    synchronized (alarm) {
      if (!hasNews) {
        Waiting.upTo(alarm, nanos);
      }
      hasNews = false;
    }
  }

  private final class Client implements StoreScheduler {
    /** By the ordinal of their lane. */
    private final WorkerGroup[] groups =
        lanes.values().stream().map(it -> new WorkerGroup(it, this)).toArray(WorkerGroup[]::new);

    /** Written under the monitor of this. */
    private volatile long signals;

    private volatile boolean isResting;
    private volatile long restStartNanos;
    private volatile long restNanos;

    @Override
    public void add(Lane lane, Worker worker) {
      groupOf(lane).add(worker);
      clients.add(this);
      start(); // Only now, so that the worker can end the threads if an Error cuts an open short.
      wakeTimer();
      signal();
    }

    @Override
    public void remove(Worker worker) {
      boolean isEmpty = true;
      for (WorkerGroup group : groups) {
        group.remove(worker);
        isEmpty &= group.isEmpty();
      }
      if (isEmpty) {
        clients.remove(this);
      }
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate")
    public void signal() {
      if (isResting) {
        wakeTimer();
      }
      synchronized (this) {
        signals++;
        notifyAll();
      }
      for (WorkerGroup group : groups) {
        group.request();
      }
    }

    @Override
    public void rest(LongSupplier nanos) {
      restNanos = 0; // The ticks go on if the supplier throws.
      restStartNanos = System.nanoTime();
      isResting = true;
      restNanos = nanos.getAsLong();
    }

    @Override
    public void wake() {
      if (isResting) {
        signal();
      }
    }

    @Override
    public boolean isStuck(Lane lane) {
      return groupOf(lane).isStuck(System.nanoTime());
    }

    @Override
    public boolean await(BooleanSupplier condition, long timeoutNanos) {
      long start = System.nanoTime();
      while (true) {
        long seen = signals;
        Headroom.require(); // Background work stops on a full heap, so waiting would hang.
        if (condition.getAsBoolean()) {
          return true;
        }
        long left = timeoutNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        synchronized (this) {
          if (signals == seen) {
            Waiting.upTo(this, Math.min(left, TICK_NANOS));
          }
        }
      }
    }

    long restLeft(long now) {
      long nanos = isResting ? restNanos : 0;
      return nanos == FOREVER ? nanos : nanos - Math.max(0, now - restStartNanos);
    }

    /**
     * Clears the resting flag last, so that the next {@link #wake} tries again if this call fails.
     */
    private void wakeTimer() {
      synchronized (alarm) {
        alarm.notifyAll();
        hasNews = true;
        isResting = false;
      }
    }

    @SuppressWarnings("EnumOrdinal")
    private WorkerGroup groupOf(Lane lane) {
      return groups[lane.ordinal()];
    }
  }
}

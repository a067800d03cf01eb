package dev.varve.layout;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.internal.scheduler.Clock;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.options.Budget;
import dev.varve.options.Options;
import dev.varve.testing.fs.Interceptor;
import dev.varve.testing.fs.Operation;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * A simulated machine on which files take virtual time: one thread flushes and one compacts, side
 * by side with the caller, each at a fixed number of bytes a second.
 */
final class TimedMachine implements Scheduler, StoreScheduler, Clock {
  private static final long SYNC_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** A thread, with the lanes that it serves in their order of priority. */
  private static final class Core {
    final List<Lane> lanes;
    long bytesPerSecond;
    long freeAtNanos;
    boolean mayHaveWork;

    Core(long bytesPerSecond, Lane... lanes) {
      this.bytesPerSecond = bytesPerSecond;
      this.lanes = List.of(lanes);
    }
  }

  final SimulatedFileSystem files = new SimulatedFileSystem(1);

  private final Map<Worker, Lane> workers = new LinkedHashMap<>();
  private final Core compactor;
  private final List<Core> cores;
  private Consumer<Operation> observer = _ -> {};
  private Core stepping;
  private long nowNanos;

  TimedMachine(long flushBytesPerSecond, long compactionBytesPerSecond) {
    compactor = new Core(compactionBytesPerSecond, Lane.LEVEL_0, Lane.COMPACTION);
    cores = List.of(new Core(flushBytesPerSecond, Lane.FLUSH, Lane.SYNC, Lane.LISTENER), compactor);
    files.setInterceptor(this::charge);
  }

  Store open(Options options) {
    Environment environment = new Environment(files, Platform.allocator(), _ -> this, this, 4096);
    return Seams.open(
        Path.of("/store"),
        options.withBudget(Budget.ofBytes(64 << 20).withThreads(1)),
        environment);
  }

  /** Shows a consumer every file operation of a compaction. */
  void observeCompactions(Consumer<Operation> newObserver) {
    observer = newObserver;
  }

  void setCompactionSpeed(long bytesPerSecond) {
    compactor.bytesPerSecond = bytesPerSecond;
  }

  /** Lets time pass for the caller. */
  void pass(long nanos) {
    await(() -> false, nanos);
  }

  @Override
  public long nanoTime() {
    return nowNanos;
  }

  @Override
  public StoreScheduler forStore() {
    return this;
  }

  @Override
  public void rest(LongSupplier nanos) {}

  @Override
  public void wake() {}

  @Override
  public boolean isStuck(Lane lane) {
    return false;
  }

  @Override
  public void add(Lane lane, Worker worker) {
    workers.put(worker, lane);
    signal();
  }

  @Override
  public void remove(Worker worker) {
    workers.remove(worker);
  }

  @Override
  public void signal() {
    cores.forEach(core -> core.mayHaveWork = true);
  }

  @Override
  public boolean await(BooleanSupplier condition, long timeoutNanos) {
    long deadline = nowNanos + Math.min(timeoutNanos, TimeUnit.HOURS.toNanos(1));
    while (!condition.getAsBoolean()) {
      if (nowNanos == deadline) {
        assertThat(timeoutNanos).as("a wait that never ends").isNotEqualTo(FOREVER);
        return false;
      }
      Core next =
          cores.stream()
              .filter(core -> core.mayHaveWork)
              .min(Comparator.comparingLong(core -> core.freeAtNanos))
              .orElse(null);
      if (next != null && next.freeAtNanos <= nowNanos) {
        step(next);
      } else {
        long tick = (nowNanos / TICK_NANOS + 1) * TICK_NANOS;
        nowNanos = Math.min(Math.min(deadline, tick), next == null ? tick : next.freeAtNanos);
        if (nowNanos == tick) {
          signal();
        }
      }
    }
    return true;
  }

  @Override
  public void close() {}

  private void step(Core core) {
    core.freeAtNanos = nowNanos;
    core.mayHaveWork = false;
    stepping = core;
    try {
      for (Lane lane : core.lanes) {
        for (Worker worker : List.copyOf(workers.keySet())) {
          if (workers.get(worker) == lane && step(core, worker)) {
            return;
          }
        }
      }
    } finally {
      stepping = null;
    }
  }

  private boolean step(Core core, Worker worker) {
    Worker.Progress progress = worker.step();
    core.mayHaveWork |= progress != Worker.Progress.IDLE;
    if (progress == Worker.Progress.FINISHED) {
      signal();
    }
    return progress != Worker.Progress.IDLE;
  }

  private Interceptor.Outcome charge(Operation operation) {
    if (stepping != null) {
      stepping.freeAtNanos +=
          switch (operation.kind()) {
            case READ, WRITE ->
                TimeUnit.SECONDS.toNanos(operation.bytes()) / stepping.bytesPerSecond;
            case SYNC, SYNC_DIRECTORY -> SYNC_NANOS;
            default -> 0;
          };
      if (compactor.equals(stepping)) {
        observer.accept(operation);
      }
    }
    return Interceptor.Outcome.PROCEED;
  }
}

package dev.varve.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.scheduler.StoreScheduler;
import dev.varve.internal.scheduler.Worker;
import dev.varve.internal.store.Environment;
import dev.varve.io.Platform;
import dev.varve.testing.SteppedScheduler;
import dev.varve.testing.fs.SimulatedFileSystem;
import dev.varve.testing.fs.Survival;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** A world that repeats itself, and whose crashes can be looked at. */
final class SimulatedWorld implements World, Scheduler, StoreScheduler {
  private final SimulatedFileSystem files;
  private final SteppedScheduler steps = new SteppedScheduler(1);
  private final StoreScheduler store = steps.forStore();
  private final Map<Worker, Worker> guarded = new HashMap<>();

  SimulatedWorld() {
    this(new SimulatedFileSystem(1));
  }

  private SimulatedWorld(SimulatedFileSystem files) {
    this.files = files;
  }

  @Override
  public Path root() {
    return Path.of("/data");
  }

  @Override
  public Environment environment() {
    return new Environment(files, Platform.allocator(), _ -> this, steps, 1024);
  }

  @Override
  public void await(String what, BooleanSupplier condition) {
    assertThat(steps.await(condition, TimeUnit.SECONDS.toNanos(10))).as(what).isTrue();
  }

  @Override
  public void passSecond() {
    steps.advance(Duration.ofSeconds(1));
    steps.runUntilIdle();
  }

  @Override
  public Optional<World> afterCrash(boolean losesPower) {
    return Optional.of(
        new SimulatedWorld(losesPower ? files.afterPowerLoss(Survival.NONE) : files.copy()));
  }

  @Override
  public void assertThreadsAlive() {
    assertThat(steps.workerCount()).isPositive();
  }

  @Override
  public boolean isVacated() {
    return files.heldLocks() == 0 && steps.workerCount() == 0;
  }

  /** As the real scheduler does, it steps a worker again after an {@code Error}. */
  @Override
  public StoreScheduler forStore() {
    return this;
  }

  @Override
  public void rest(LongSupplier nanos) {
    store.rest(nanos);
  }

  @Override
  public void wake() {
    store.wake();
  }

  @Override
  public boolean isStuck(Lane lane) {
    return false;
  }

  @Override
  public void add(Lane lane, Worker worker) {
    guarded.put(
        worker,
        () -> {
          try {
            return worker.step();
          } catch (VirtualMachineError e) {
            return Worker.Progress.FINISHED;
          } finally {
            Strikes.returned();
          }
        });
    store.add(lane, guarded.get(worker));
  }

  @Override
  public void remove(Worker worker) {
    store.remove(guarded.remove(worker));
  }

  @Override
  public void signal() {
    store.signal();
  }

  @Override
  public boolean await(BooleanSupplier condition, long timeoutNanos) {
    return steps.await(condition, timeoutNanos);
  }

  @Override
  public void close() {}
}

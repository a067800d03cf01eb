package dev.varve.internal.schedule;

import dev.varve.internal.state.StoreState;
import dev.varve.internal.work.Scheduler;
import dev.varve.internal.work.Worker;

/** Runs one compaction of a lane at a time, or one part of it. A store has one for each thread. */
public final class CompactionWorker implements Worker, AutoCloseable {
  private final StoreState state;
  private final Dispatcher dispatcher;
  private final BacklogMeter meter;
  private final JobRunner runner;

  public CompactionWorker(
      StoreState state, Dispatcher dispatcher, BacklogMeter meter, Scheduler.Lane lane) {
    this.state = state;
    this.dispatcher = dispatcher;
    this.meter = meter;
    this.runner =
        new JobRunner(state, state.health().compactions(), meter, dispatcher.sourceFor(lane));
  }

  @Override
  public Progress step() {
    return !runner.isBusy() && state.health().inOutage() ? Progress.IDLE : runner.step();
  }

  @Override
  public boolean isBehind() {
    return meter.isBehind();
  }

  @Override
  public boolean isAwaited() {
    return dispatcher.isAwaited();
  }

  @Override
  public void close() {
    runner.close();
  }
}

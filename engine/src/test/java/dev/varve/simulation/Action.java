package dev.varve.simulation;

import dev.varve.options.Durability;
import java.util.List;

/** Everything that a step of a simulation can do, and how often by default. */
@SuppressWarnings("ImmutableEnumChecker") // The effects have no state.
enum Action {
  WRITE(250, onStore(Action::write)),
  WRITE_BATCH(120, onStore(Action::writeBatch)),
  GET(60, onReaders(Readers::get)),
  SCAN(20, onReaders(Readers::scan)),
  SCAN_DURING_BACKGROUND_WORK(15, onReaders(Readers::scanDuringBackgroundWork)),
  OPEN_SNAPSHOT(15, onReaders(Readers::openSnapshot)),
  CLOSE_SNAPSHOT(10, onReaders(Readers::closeSnapshot)),
  OPEN_CURSOR(15, onReaders(Readers::openCursor)),
  MOVE_CURSOR(60, onReaders(Readers::moveCursor)),
  CLOSE_CURSOR(10, onReaders(Readers::closeCursor)),
  STEP_WORKERS(150, onStore(Upkeep::stepWorkers)),
  PASS_SECOND(15, onStore(Upkeep::passSecond)),
  SYNC(10, onStore(Upkeep::sync)),
  FLUSH(8, onStore(Upkeep::flush)),
  COMPACT(4, onStore(Upkeep::compact)),
  AWAIT_COMPACTION(4, onStore(Upkeep::awaitCompaction)),
  OUTRUN_COMPACTION(1, onStore(Upkeep::outrunCompaction)),
  VERIFY(3, onStore(Upkeep::verify)),
  FAIL_IO(16, onStore(Disruptions::failIo)),
  FAIL_ALLOCATIONS(4, onStore(Disruptions::failAllocations)),
  FILL_DISK(3, onStore(Disruptions::fillDisk)),
  HALT_SOON(4, onStore(Disruptions::haltSoon)),
  HEAL(20, onStore(Disruptions::heal)),
  CRASH(4, Simulation::crash),
  REOPEN(4, Simulation::reopen);

  /** Does a step, and describes it for the trace. */
  @FunctionalInterface
  interface Effect<T> {
    String apply(T target, Inputs inputs);
  }

  final int weight;
  final Effect<Simulation> effect;

  Action(int weight, Effect<Simulation> effect) {
    this.weight = weight;
    this.effect = effect;
  }

  private static Effect<Simulation> onStore(Effect<ModelledStore> effect) {
    return (simulation, inputs) -> effect.apply(simulation.subject(), inputs);
  }

  private static Effect<Simulation> onReaders(Effect<Readers> effect) {
    return (simulation, inputs) -> effect.apply(simulation.readers(), inputs);
  }

  private static String write(ModelledStore subject, Inputs inputs) {
    Write write = inputs.write();
    return write + " " + Upkeep.outcome(subject.write(write));
  }

  private static String writeBatch(ModelledStore subject, Inputs inputs) {
    List<Write> batch = inputs.batch();
    Durability durability = inputs.chance(0.2) ? Durability.POWER_LOSS : Durability.PROCESS_CRASH;
    return batch + " " + durability + " " + Upkeep.outcome(subject.write(batch, durability));
  }
}

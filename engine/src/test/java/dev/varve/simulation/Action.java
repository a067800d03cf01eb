package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Transaction;
import dev.varve.internal.entry.Expiry;
import dev.varve.options.Durability;
import java.util.List;

/** Everything that a step of a simulation can do, and how often by default. */
@SuppressWarnings("ImmutableEnumChecker") // The effects have no state.
enum Action {
  WRITE(250, onStore(Action::write)),
  WRITE_BATCH(120, onStore(Action::writeBatch)),
  KILL_RUN(6, DeadRuns::killRun),
  DRAIN_QUEUE(1, onStore(DeadRuns::drainQueue)),
  INGEST(6, onStore(Ingests::ingest)),
  DROP_KEYSPACE(3, onHandles(Handles::dropKeyspace)),
  GET(60, onSource(Readers::get)),
  SCAN(30, onSource((subject, source, inputs) -> Readers.scan(subject, source, inputs.span()))),
  SCAN_DURING_BACKGROUND_WORK(15, onSource(Readers::scanDuringBackgroundWork)),
  OPEN_SNAPSHOT(15, onHandles(Handles::openSnapshot)),
  CLOSE_SNAPSHOT(15, onHandles(Handles::closeSnapshot)),
  OPEN_CURSOR(15, onHandles(Handles::openCursor)),
  MOVE_CURSOR(60, onHandles(Handles::moveCursor)),
  CLOSE_CURSOR(20, onHandles(Handles::closeCursor)),
  BEGIN_TRANSACTION(15, onHandles(Handles::beginTransaction)),
  WRITE_IN_TRANSACTION(15, onHandles(Handles::writeInTransaction)),
  END_TRANSACTION(25, onHandles(Handles::endTransaction)),
  RACE_TRANSACTION(8, onStore(Races::race)),
  TRANSACT(12, onStore(JoinedCalls::transact)),
  REFUSED_OPERAND(3, onStore(Action::refusedOperand)),
  SET_CLOCK(40, onStore(Upkeep::setClock)),
  JUMP_AND_RETURN(1, onStore(ClockJumps::doubted)),
  JUMP_FOR_AN_HOUR(1, onStore(ClockJumps::believed)),
  CHECKPOINT(3, onStore(Backup::take)),
  BACK_UP(3, onStore(Replica::backUp)),
  FOLLOW_CHANGES(12, onStore(Replica::follow)),
  READ_BESIDE(8, onStore(Onlooker::look)),
  CHANGE_OPTIONS(2, onStore(Upkeep::changeOptions)),
  OPEN_READ_ONLY(1, onStore(Detours::readOnly)),
  OPEN_WITHOUT_MERGER(1, onStore(Detours::withoutMerger)),
  OPEN_WITH_EARLIER_CLOCK(1, onStore(Detours::withEarlierClock)),
  ADD_STRANGER(2, onStore(FolderAccidents::addStranger)),
  SWAP_FOLDER(2, onStore(FolderAccidents::swapFolder)),
  DISPLACE_FILE(2, onStore(FolderAccidents::displaceFile)),
  RESTORE_TWICE(1, onStore(FolderAccidents::restoreTwice)),
  ROT_ON_DEVICE(1, onStore(BadBits::rotOnDevice)),
  TEAR_LOG(1, onStore(BadBits::tearLog)),
  STEP_WORKERS(150, onStore(Upkeep::stepWorkers)),
  PASS_SECOND(15, onStore(Upkeep::passSecond)),
  SYNC(10, onStore(Upkeep::sync)),
  FLUSH(8, onStore(Upkeep::flush)),
  COMPACT(4, onStore(Upkeep::compact)),
  AWAIT_COMPACTION(4, onStore(Upkeep::awaitCompaction)),
  OUTRUN_COMPACTION(1, onStore(Upkeep::outrunCompaction)),
  KEEP_SEEKING(2, onStore(Upkeep::keepSeeking)),
  KEEP_BUSY(3, onStore(Upkeep::keepBusy)),
  VERIFY(3, onStore(Upkeep::verify)),
  FAIL_IO(16, onStore(Disruptions::failIo)),
  FAIL_ALLOCATIONS(4, onStore(Disruptions::failAllocations)),
  FAIL_MERGES(5, onStore(Disruptions::failMerges)),
  FILL_DISK(3, onStore(Disruptions::fillDisk)),
  ESCAPE_FULL_DISK(2, onStore(FullDisks::escape)),
  HALT_SOON(4, onStore(Disruptions::haltSoon)),
  HEAL(20, onStore(Disruptions::heal)),
  CRASH(4, Simulation::crash),
  REOPEN(4, Simulation::reopen);

  /** Does a step, and describes it for the trace. */
  @FunctionalInterface
  interface Effect<T> {
    String apply(T target, Inputs inputs);
  }

  /** An effect that reads from a source. */
  @FunctionalInterface
  private interface Reading {
    String apply(ModelledStore subject, Source source, Inputs inputs);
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

  private static Effect<Simulation> onHandles(Effect<Handles> effect) {
    return (simulation, inputs) -> effect.apply(simulation.handles(), inputs);
  }

  private static Effect<Simulation> onSource(Reading reading) {
    return (simulation, inputs) ->
        reading.apply(simulation.subject(), simulation.handles().source(inputs), inputs);
  }

  private static String write(ModelledStore subject, Inputs inputs) {
    Write write = inputs.write();
    return write + " " + Upkeep.outcome(subject.write(write));
  }

  /** A refused operand leaves the store, the batch or the transaction as it was. */
  private static String refusedOperand(ModelledStore subject, Inputs inputs) {
    if (!subject.createKeyspace("a")) {
      return "failed";
    }
    Keyspace keyspace = subject.store().keyspace("a");
    Write refused = new Write.Merge("a", inputs.key(), new Row("", Expiry.NEVER));
    Batch batch = new Batch();
    long sequence = subject.engine().views.current().sequence();
    try (Transaction transaction = subject.store().begin()) {
      assertThatIllegalArgumentException().isThrownBy(() -> refused.sendTo(keyspace));
      assertThatIllegalArgumentException().isThrownBy(() -> refused.addTo(batch, keyspace));
      assertThatIllegalArgumentException().isThrownBy(() -> refused.addTo(transaction, keyspace));
      transaction.commit();
    }
    assertThat(batch.sizeBytes()).isZero();
    assertThat(subject.engine().views.current().sequence()).isEqualTo(sequence);
    return refused.toString();
  }

  private static String writeBatch(ModelledStore subject, Inputs inputs) {
    List<Write> batch = inputs.batch();
    Durability durability = inputs.chance(0.2) ? Durability.POWER_LOSS : Durability.PROCESS_CRASH;
    return batch + " " + durability + " " + Upkeep.outcome(subject.write(batch, durability));
  }
}

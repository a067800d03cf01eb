package dev.varve.simulation;

import dev.varve.Range;
import dev.varve.options.Durability;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A short life of a store for the sweeps: it is created, rotates logs with and without syncs,
 * flushes, compacts, rolls its manifest over, closes, recovers and closes again.
 */
final class Tour {
  static final Options OPTIONS =
      Options.defaults()
          .withTuning(
              Tuning.defaults()
                  .withWriteBufferBytes(1 << 10)
                  .withTableBytes(1 << 10)
                  .withBlockBytes(256));

  private static final Inputs.Shape SHAPE = new Inputs.Shape(24, 100, 0, false);

  private final ModelledStore subject;
  private final Inputs inputs;
  private final List<Runnable> legs = new ArrayList<>();

  /** {@code cachePages} is as for {@link ModelledStore#open(Options, int)}. */
  Tour(ModelledStore subject, long seed, int cachePages) {
    this.subject = subject;
    inputs = new Inputs(seed, SHAPE, 0);
    legs.add(() -> subject.open(OPTIONS, cachePages));
    for (int round = 0; round < 3; round++) {
      write(2, Durability.PROCESS_CRASH);
      write(1, Durability.POWER_LOSS);
      write(round, Durability.PROCESS_CRASH);
      legs.add(subject.host.scheduler::runUntilIdle);
    }
    legs.add(() -> Upkeep.sync(subject, inputs));
    write(1, Durability.PROCESS_CRASH);
    legs.add(() -> Upkeep.flush(subject, inputs));
    legs.add(this::compact);
    legs.add(subject::checkContents);
    write(2, Durability.PROCESS_CRASH);
    legs.add(subject::close);
    legs.add(() -> subject.open(OPTIONS, cachePages));
    write(1, Durability.PROCESS_CRASH);
    legs.add(subject::close);
  }

  /** Goes on to the end, or until a condition holds or an open fails. It can be taken up again. */
  void runUntil(BooleanSupplier stop) {
    while (!legs.isEmpty() && !stop.getAsBoolean()) {
      boolean wasClosed = !subject.isOpen();
      legs.removeFirst().run();
      if (wasClosed && !subject.isOpen()) {
        legs.clear();
      }
    }
  }

  void run(int count) {
    int left = legs.size() - count;
    runUntil(() -> legs.size() <= left);
  }

  void run() {
    run(legs.size());
  }

  private void write(int batches, Durability durability) {
    for (int i = 0; i < batches; i++) {
      legs.add(() -> subject.write(Stream.generate(inputs::write).limit(4).toList(), durability));
    }
  }

  private void compact() {
    subject.makeDurable(() -> subject.store().keyspace("a").compact(Range.all()));
  }
}

package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.internal.policy.LeveledPolicy;
import dev.varve.internal.table.Table;
import dev.varve.internal.work.Scheduler;
import dev.varve.testing.SteppedScheduler;
import java.time.Duration;
import java.util.Objects;

/** The steps of a simulation that change where data lies, and never what a read gives. */
final class Upkeep {
  private Upkeep() {}

  static String sync(ModelledStore subject, Inputs unused) {
    return outcome(subject.makeDurable(subject.store()::sync));
  }

  static String flush(ModelledStore subject, Inputs unused) {
    return outcome(subject.makeDurable(subject.store()::flush));
  }

  static String compact(ModelledStore subject, Inputs inputs) {
    Keyspace keyspace = subject.store().keyspace(inputs.among(subject.history.keyspaces()));
    if (inputs.chance(0.4)) {
      return keyspace.name() + " top " + outcome(subject.attempt(keyspace::compactTopLevel));
    }
    Span span = inputs.span();
    boolean succeeded = subject.makeDurable(() -> keyspace.compact(span.toRange()));
    return keyspace.name() + " " + span + " " + outcome(succeeded);
  }

  static String awaitCompaction(ModelledStore subject, Inputs unused) {
    boolean succeeded = subject.attempt(subject.store()::awaitCompaction);
    // A file that could not be deleted waits for the next open.
    if (succeeded && subject.host.faults.strikes() == 0 && !subject.host.faults.isHalted()) {
      checkNoStrayTables(subject);
    }
    return outcome(succeeded);
  }

  static String verify(ModelledStore subject, Inputs unused) {
    return outcome(subject.read(subject.store()::verify));
  }

  static String stepWorkers(ModelledStore subject, Inputs inputs) {
    int steps = 1 + inputs.below(inputs.oneOf(4, 40));
    Scheduler.Lane lane = inputs.oneOf(Scheduler.Lane.FLUSH, Scheduler.Lane.COMPACTION, null);
    SteppedScheduler scheduler = subject.host.scheduler;
    int done = 0;
    while (done < steps && (lane == null ? scheduler.stepAny() : scheduler.step(lane))) {
      done++;
    }
    return done + " of " + Objects.toString(lane, "any lane");
  }

  /** After a second, the background sync has made every write durable. */
  static String passSecond(ModelledStore subject, Inputs unused) {
    subject.host.scheduler.advance(Duration.ofSeconds(1));
    subject.host.scheduler.step(Scheduler.Lane.SYNC);
    boolean synced = !subject.state().health().inOutage();
    if (synced) {
      subject.history.markDurable();
    }
    return outcome(synced);
  }

  /** Writes and flushes while compaction gets no turn, until writers have to wait for it. */
  static String outrunCompaction(ModelledStore subject, Inputs inputs) {
    for (int run = 0; run <= LeveledPolicy.MAX_TOP_RUNS; run++) {
      subject.write(new Write.Put("a", inputs.key(), "run " + run));
      subject.host.scheduler.pause(Scheduler.Lane.COMPACTION);
      flush(subject, inputs);
      subject.host.scheduler.resume(Scheduler.Lane.COMPACTION);
    }
    return "";
  }

  static String outcome(boolean succeeded) {
    return succeeded ? "ok" : "failed";
  }

  private static void checkNoStrayTables(ModelledStore subject) {
    assertThat(subject.host.files.disk().files())
        .filteredOn(path -> path.toString().endsWith(".table"))
        .containsExactlyInAnyOrderElementsOf(
            subject.state().views().current().tables().all().stream().map(Table::path).toList());
  }
}

package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.table.Table;
import dev.varve.internal.work.Scheduler;
import dev.varve.options.Layout;
import dev.varve.testing.SteppedScheduler;
import java.time.Duration;
import java.util.Objects;

/** The steps of a simulation that let time pass, or change where data lies. */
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
      return keyspace.name() + " top " + outcome(subject.attempt(keyspace::compactRecent));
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
    Scheduler.Lane lane =
        inputs.oneOf(Scheduler.Lane.FLUSH, Scheduler.Lane.SHALLOW, Scheduler.Lane.COMPACTION, null);
    SteppedScheduler scheduler = subject.host.scheduler;
    TapeMerger merger = subject.host.merger;
    long merges = merger.merges();
    long jams = merger.jams();
    int done = 0;
    while (done < steps && (lane == null ? scheduler.stepAny() : scheduler.step(lane))) {
      done++;
    }
    subject.note(merger.merges() > merges, Event.OPERANDS_FOLDED);
    subject.note(merger.combinations() > 0, Event.OPERANDS_COMBINED);
    subject.note(merger.jams() > jams, Event.OPERANDS_KEPT_AFTER_THROW);
    return done + " of " + Objects.toString(lane, "any lane");
  }

  /** After a second, the background sync has made every logged write durable. */
  static String passSecond(ModelledStore subject, Inputs unused) {
    subject.host.scheduler.advance(Duration.ofSeconds(1));
    subject.host.scheduler.step(Scheduler.Lane.SYNC);
    boolean synced = subject.state().options().hasLog() && !subject.state().health().inOutage();
    if (synced) {
      subject.history.markDurable();
    }
    return outcome(synced);
  }

  /** Sets the clock to about the step's number, which is often back, or far ahead. */
  static String setClock(ModelledStore subject, Inputs inputs) {
    long millis = inputs.time();
    subject.host.time.set(millis);
    subject.note(millis < subject.host.time.now(), Event.CLOCK_RAN_BACKWARDS);
    return "to " + millis;
  }

  /** Writes and flushes while compaction gets no turn, until writers have to wait for it. */
  static String outrunCompaction(ModelledStore subject, Inputs inputs) {
    pileUpRuns(subject, "a", LayoutPolicy.maxTopRuns(Layout.hybrid()) + 1, inputs);
    return "";
  }

  static void pileUpRuns(ModelledStore subject, String keyspace, int runs, Inputs inputs) {
    for (int run = 0; run < runs; run++) {
      subject.write(new Write.Put(keyspace, inputs.key(), "run " + run));
      subject.host.scheduler.pause(Scheduler.Lane.SHALLOW);
      subject.host.scheduler.pause(Scheduler.Lane.COMPACTION);
      flush(subject, inputs);
      subject.host.scheduler.resume(Scheduler.Lane.SHALLOW);
      subject.host.scheduler.resume(Scheduler.Lane.COMPACTION);
    }
  }

  static String outcome(boolean succeeded) {
    return succeeded ? "ok" : "failed";
  }

  private static void checkNoStrayTables(ModelledStore subject) {
    assertThat(subject.host.files.disk().files())
        .filteredOn(path -> path.startsWith(Host.DIRECTORY) && path.toString().endsWith(".table"))
        .containsExactlyInAnyOrderElementsOf(
            subject.state().views().current().tables().all().stream().map(Table::path).toList());
  }
}

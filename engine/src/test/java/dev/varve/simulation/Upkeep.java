package dev.varve.simulation;

import dev.varve.Cursor;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.internal.policy.LayoutPolicy;
import dev.varve.internal.scheduler.Scheduler;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.SeekCosts;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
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
    if (succeeded && !subject.host.faults.isHalted()) {
      Settled.check(subject);
    }
    return outcome(succeeded);
  }

  static String changeOptions(ModelledStore subject, Inputs inputs) {
    KeyspaceOptions options = inputs.options().keyspaces().get("a");
    boolean succeeded =
        subject.createKeyspace("a")
            && subject.attempt(() -> subject.store().keyspace("a", options));
    return options + " " + outcome(succeeded);
  }

  static String verify(ModelledStore subject, Inputs unused) {
    return outcome(subject.read(subject.store()::verify));
  }

  static String stepWorkers(ModelledStore subject, Inputs inputs) {
    int steps = 1 + inputs.below(inputs.oneOf(4, 40));
    Scheduler.Lane lane =
        inputs.oneOf(Scheduler.Lane.FLUSH, Scheduler.Lane.LEVEL_0, Scheduler.Lane.COMPACTION, null);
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
    boolean synced = subject.engine().options.hasLog() && !subject.engine().health.inOutage();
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
    Layout layout =
        subject
            .engine()
            .views
            .current()
            .tables()
            .keyspace("a")
            .map(LiveKeyspace::options)
            .orElse(subject.engine().options.keyspaces().get("a"))
            .layout();
    pileUpRuns(subject, "a", LayoutPolicy.maxLevel0Runs(layout) + 1, inputs);
    return "";
  }

  /** Writes while time passes and the workers get few turns, so that all of them are busy. */
  static String keepBusy(ModelledStore subject, Inputs inputs) {
    int turns = inputs.oneOf(1, 6, 20);
    for (int left = 20; left > 0; left--) {
      subject.write(inputs.bulk("a"), Durability.PROCESS_CRASH);
      subject.host.scheduler.advance(Duration.ofMillis(5));
      for (int turn = inputs.below(turns + 1); turn > 0; turn--) {
        subject.host.scheduler.stepAny();
      }
    }
    return "with up to " + turns + " turns";
  }

  /** Enough seeks for an adaptive keyspace to count some, and bring a merge forward. */
  static String keepSeeking(ModelledStore subject, Inputs inputs) {
    Keyspace keyspace = subject.store().keyspace(inputs.among(subject.history.keyspaces()));
    int seeks = keyspace.options().layout().adapts() ? 3 * SeekCosts.SAMPLING : 0;
    return outcome(
        subject.read(() -> {
          try (Cursor cursor = keyspace.cursor(Range.all())) {
            for (int done = 0; done < seeks; done++) {
              var _ = cursor.seek(Text.bytes(inputs.key()));
            }
          }
        }));
  }

  static void pileUpRuns(ModelledStore subject, String keyspace, int runs, Inputs inputs) {
    for (int run = 0; run < runs; run++) {
      subject.write(new Write.Put(keyspace, inputs.key(), "run " + run));
      subject.host.scheduler.pause(Scheduler.Lane.LEVEL_0);
      subject.host.scheduler.pause(Scheduler.Lane.COMPACTION);
      flush(subject, inputs);
      subject.host.scheduler.resume(Scheduler.Lane.LEVEL_0);
      subject.host.scheduler.resume(Scheduler.Lane.COMPACTION);
    }
  }

  static String outcome(boolean succeeded) {
    return succeeded ? "ok" : "failed";
  }
}

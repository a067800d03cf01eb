package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.View;
import dev.varve.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The steps of a simulation in which the clock jumps a year ahead and is corrected. They work on
 * what a crash would leave, since the minutes that pass would outlast every expiry of the run.
 */
final class ClockJumps {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
  private static final long YEAR_MILLIS = 365 * DAY_MILLIS;

  private final Inputs inputs;
  private final long start;
  private ModelledStore image;
  private Handles handles;

  /** The monotonic time of the processes that have ended. */
  private long earlierNanos;

  private ClockJumps(ModelledStore subject, Inputs inputs) {
    this.inputs = inputs;
    open(subject.after(Crash.KILL));
    start = image.now();
    for (int round = 0; round < 3; round++) {
      inputs.consecutiveKeys(8).forEach(this::putForADay);
      if (inputs.chance(0.7)) {
        Upkeep.flush(image, inputs);
      }
    }
  }

  /** Within the hour, and through any reopen or crash, the model stays exact. */
  static String doubted(ModelledStore subject, Inputs inputs) {
    ClockJumps run = new ClockJumps(subject, inputs);
    run.wander(false);
    run.image.host.time.set(run.start + YEAR_MILLIS);
    if (inputs.chance(0.3)) {
      run.restart();
    }
    run.wander(true);
    run.handles.beginTransaction(inputs);
    run.image.host.time.correct(run.trueTime());
    run.handles.endTransaction(inputs);
    run.image.checkContents();
    run.wander(true);
    run.restart();
    run.image.halt();
    subject.note(true, Event.JUMP_UNDONE);
    return "";
  }

  /** Rows may now be gone. But no snapshot changes, and the correction is followed. */
  static String believed(ModelledStore subject, Inputs inputs) {
    ClockJumps run = new ClockJumps(subject, inputs);
    ModelledStore image = run.image;
    long ahead = run.start + YEAR_MILLIS;
    image.host.time.set(ahead);
    for (Duration wait : List.of(Duration.ofSeconds(1), Duration.ofHours(1))) {
      image.host.scheduler.advance(wait);
      image.host.scheduler.step(Scheduler.Lane.SYNC);
    }
    for (int steps = inputs.below(8); steps > 0; steps--) {
      image.host.scheduler.stepAny();
    }
    long corrected = run.trueTime();
    image.host.time.correct(corrected);
    try (Snapshot snapshot = image.store().snapshot()) {
      subject.note(image.engine().time.latest() > corrected, Event.READERS_HELD_FOR_JOB);
      View view = snapshot.view(image.store().keyspace("a"));
      List<Row> before = rowsOf(view);
      image.host.scheduler.runUntilIdle();
      assertThat(rowsOf(view)).as("a snapshot after a correction").isEqualTo(before);
    }
    assertThat(image.engine().time.now()).isEqualTo(corrected);
    Detours.checkRevived(image, Contents.readFrom(image.store()), corrected, ahead);
    image.halt();
    return "";
  }

  private void wander(boolean restarts) {
    for (int left = inputs.below(16); left > 0; left--) {
      switch (inputs.below(restarts ? 10 : 9)) {
        case 0 -> putForADay(inputs.key());
        case 1 -> image.write(inputs.write());
        case 2 -> handles.openSnapshot(inputs);
        case 3 -> handles.moveCursor(inputs);
        case 4 -> Readers.get(image, handles.source(inputs), inputs);
        case 5 -> Readers.scan(image, handles.source(inputs), inputs.span());
        case 6 -> Upkeep.flush(image, inputs);
        case 7 -> Upkeep.stepWorkers(image, inputs);
        case 8 -> {
          image.host.scheduler.advance(Duration.ofSeconds(inputs.oneOf(1, 100)));
          image.host.scheduler.runUntilIdle();
        }
        default -> restart();
      }
    }
  }

  private void putForADay(String key) {
    image.write(new Write.Put("a", key, new Row(inputs.noise(200), start + DAY_MILLIS)));
  }

  private void restart() {
    if (inputs.chance(0.5)) {
      image.close();
    }
    ModelledStore next = image.after(inputs.oneOf(Crash.values()));
    earlierNanos += image.host.scheduler.nanoTime();
    image.halt();
    open(next);
  }

  private void open(ModelledStore next) {
    image = next;
    image.host.faults.clear();
    image.host.withholdClock(image.host.followsSystem() && inputs.chance(0.5));
    assertThat(image.open(inputs.options()) && image.createKeyspace("a")).isTrue();
    handles = new Handles(image);
  }

  /** What a right clock would show, had it started when the first of these processes did. */
  private long trueTime() {
    return start + Math.ceilDiv(earlierNanos + image.host.scheduler.nanoTime(), 1_000_000);
  }

  private static List<Row> rowsOf(View view) {
    return view.scan(Range.all(), (Stream<Entry> rows) -> rows.map(Row::of).toList());
  }
}

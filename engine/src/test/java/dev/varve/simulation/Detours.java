package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Keyspace;
import dev.varve.Seams;
import dev.varve.Store;
import dev.varve.options.Options;
import java.time.Duration;
import java.util.Map;

/** The steps of a simulation that open what a crash would leave in some unusual way. */
final class Detours {
  private Detours() {}

  /** {@link FileRules} holds it to changing nothing. A writer must then find the same rows. */
  static String readOnly(ModelledStore subject, Inputs inputs) {
    ModelledStore image = subject.after(inputs.oneOf(Crash.values()));
    image.host.faults.clear();
    assertThat(image.open(inputs.options().readOnly())).isTrue();
    subject.note(!image.engine().views.current().active().isEmpty(), Event.READ_ONLY_REPLAY);
    Handles handles = new Handles(image);
    Readers.get(image, handles.source(inputs), inputs);
    handles.openCursor(inputs);
    image.store().verify();
    image.host.scheduler.advance(Duration.ofSeconds(2));
    image.host.scheduler.runUntilIdle();
    String checkpoint = Backup.take(image, inputs);
    image.close();
    reopen(image, inputs);
    return checkpoint;
  }

  /** Only what needs the merger fails, and compaction keeps every operand. */
  static String withoutMerger(ModelledStore subject, Inputs inputs) {
    ModelledStore image = subject.after(Crash.KILL);
    Options options = inputs.options();
    settle(image, options);
    try (Store store = image.host.open(options.withClock(image.host.time))) {
      for (String name : store.keyspaceNames()) {
        Keyspace keyspace = store.keyspace(name);
        assertThatThrownBy(() -> keyspace.merge(new byte[0], new byte[1]))
            .isInstanceOf(IllegalStateException.class);
        keyspace.compact(inputs.span().toRange());
        image
            .history
            .current()
            .cells(name)
            .forEach((key, cell) -> checkGet(image, keyspace, key, cell));
      }
    }
    reopen(image, inputs);
    return "";
  }

  /** A small step back is waited out from the recorded time, and a large one is followed. */
  static String withEarlierClock(ModelledStore subject, Inputs inputs) {
    ModelledStore image = subject.after(Crash.KILL);
    Options options = inputs.options();
    long recorded = settle(image, options);
    long latest = image.host.time.now();
    long earlier = latest - inputs.below(60) - inputs.oneOf(0, 70_000);
    Contents found;
    try (Store store =
        image.host.open(image.host.equip(options).withClock(new VirtualTime(earlier)))) {
      long expected = recorded <= earlier + 60_000 ? Math.max(recorded, earlier) : earlier;
      assertThat(Seams.engine(store).time.now()).isEqualTo(expected);
      found = Contents.readFrom(store);
    }
    checkRevived(image, found, earlier, latest);
    return earlier + " after " + latest;
  }

  /** An entry that was not yet reclaimed may be back, but never an older value. */
  static void checkRevived(ModelledStore image, Contents found, long earlier, long latest) {
    for (String name : image.history.keyspaces()) {
      Map<String, Cell> cells = image.history.current().cells(name);
      for (String key : Contents.union(cells.keySet(), found.cells(name).keySet())) {
        Cell cell = cells.getOrDefault(key, Cell.EMPTY);
        String value = Row.valueOf(found.cells(name).getOrDefault(key, Cell.EMPTY).base());
        if (!cell.possibleValues(earlier, latest).contains(value)) {
          throw new AssertionError(Text.show(key) + " has " + Text.show(value) + " from " + cell);
        }
        image.note(value != null && cell.at(latest) == null, Event.ENTRY_REVIVED);
      }
    }
  }

  private static void checkGet(ModelledStore image, Keyspace keyspace, String key, Cell cell) {
    long now = image.host.time.now();
    try {
      String found = Text.of(keyspace.get(Text.bytes(key)));
      Readers.requireSame(found, Row.valueOf(cell.at(now)), "get", key);
    } catch (IllegalStateException needsMerger) {
      assertThat(cell.operands()).anyMatch(operand -> operand.isLiveAt(now));
      image.note(true, Event.MERGER_MISSED);
    }
  }

  /**
   * Learns which version the crash has left, and leaves the log for the next open to replay.
   * Returns the recorded time.
   */
  private static long settle(ModelledStore image, Options options) {
    image.host.faults.clear();
    assertThat(image.open(options.readOnly())).isTrue();
    long recorded = image.engine().views.current().version().time().millis();
    image.close();
    return recorded;
  }

  private static void reopen(ModelledStore image, Inputs inputs) {
    assertThat(image.open(inputs.options())).isTrue();
    image.halt();
  }
}

package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.Keyspace;
import dev.varve.Snapshot;
import dev.varve.View;
import dev.varve.testing.fs.Operation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The reads of a simulation, and the snapshots and cursors that it keeps open. */
final class Readers {
  private static final int MAX_OPEN = 4;

  private record Frozen(Snapshot snapshot, Contents contents) {}

  /** Something to read from, beside the rows that it must show. */
  private record Source(String name, View view, NavigableMap<String, String> rows) {}

  private final ModelledStore subject;
  private final List<Frozen> snapshots = new ArrayList<>();
  private final List<ModelledCursor> cursors = new ArrayList<>();

  Readers(ModelledStore subject) {
    this.subject = subject;
  }

  String get(Inputs inputs) {
    Source source = source(inputs);
    List<String> keys = Stream.generate(inputs::key).limit(1 + inputs.below(6)).toList();
    subject.read(() -> {
      List<byte[]> together = source.view.getAll(keys.stream().map(Text::bytes).toList());
      for (int i = 0; i < keys.size(); i++) {
        checkGets(source, keys.get(i), together.get(i));
      }
    });
    return source.name + " " + keys.stream().map(Text::show).toList();
  }

  String scan(Inputs inputs) {
    Source source = source(inputs);
    Span span = inputs.span();
    subject.read(() -> {
      Iterator<Map.Entry<String, String>> expected = span.select(source.rows).entrySet().iterator();
      for (Entry entry : source.view.scan(span.toRange(), Stream::toList)) {
        String key = Text.of(entry.key());
        Map.Entry<String, String> row = expected.hasNext() ? expected.next() : null;
        requireSame(key, row == null ? null : row.getKey(), "The scan at", key);
        requireSame(Text.of(entry.value()), row.getValue(), "The scanned value of", key);
      }
      assertThat(expected.hasNext()).as("the scan ended early").isFalse();
    });
    return source.name + " " + span;
  }

  /** Scans while flushes and compactions go on between the scan's own reads of the disk. */
  String scanDuringBackgroundWork(Inputs inputs) {
    Faults faults = subject.host.faults;
    AtomicBoolean stepping = new AtomicBoolean();
    long viewBefore = subject.state().views().current().number();
    Consumer<Operation> usual =
        faults.observe(operation -> {
          if (operation.kind() == Operation.Kind.READ && !stepping.getAndSet(true)) {
            for (int steps = inputs.below(30); steps > 0; steps--) {
              subject.host.scheduler.stepAny();
            }
            stepping.set(false);
          }
        });
    String description = scan(inputs);
    faults.observe(usual);
    subject.note(
        subject.state().views().current().number() != viewBefore, Event.VIEW_CHANGED_DURING_READ);
    return description;
  }

  String openSnapshot(Inputs inputs) {
    if (snapshots.size() == MAX_OPEN) {
      closeSnapshot(inputs);
    }
    snapshots.add(new Frozen(subject.store().snapshot(), subject.history.current()));
    return "";
  }

  String closeSnapshot(Inputs inputs) {
    if (!snapshots.isEmpty()) {
      snapshots.remove(inputs.below(snapshots.size())).snapshot.close();
    }
    return "";
  }

  String openCursor(Inputs inputs) {
    if (cursors.size() == MAX_OPEN) {
      closeCursor(inputs);
    }
    Source source = source(inputs);
    Span span = inputs.span();
    cursors.add(
        new ModelledCursor(subject, source.view.cursor(span.toRange()), span.select(source.rows)));
    return source.name + " " + span + " " + cursors.getLast().wander(inputs);
  }

  String moveCursor(Inputs inputs) {
    return cursors.isEmpty() ? openCursor(inputs) : inputs.among(cursors).wander(inputs);
  }

  String closeCursor(Inputs inputs) {
    if (!cursors.isEmpty()) {
      cursors.remove(inputs.below(cursors.size())).close();
    }
    return "";
  }

  /** Fails if the store keeps a read point that nobody has open, or has dropped one. */
  void checkReadPoints() {
    assertThat(subject.state().snapshots().size())
        .as("read points")
        .isEqualTo(snapshots.size() + cursors.size());
  }

  static void requireSame(String found, String expected, String what, String key) {
    if (!Objects.equals(found, expected)) {
      throw new AssertionError(
          "%s %s gave %s, not %s"
              .formatted(what, Text.show(key), Text.show(found), Text.show(expected)));
    }
  }

  private static void checkGets(Source source, String key, byte[] fromGetAll) {
    String expected = source.rows.get(key);
    byte[] bytes = Text.bytes(key);
    requireSame(Text.of(fromGetAll), expected, "getAll", key);
    requireSame(Text.of(source.view.get(bytes)), expected, "get", key);
    byte[] buffer = new byte[expected == null ? 0 : expected.length()];
    int length = source.view.get(bytes, buffer);
    requireSame(length == buffer.length ? Text.of(buffer) : null, expected, "get into", key);
    assertThat(source.view.contains(bytes)).isEqualTo(expected != null);
  }

  private Source source(Inputs inputs) {
    String name = inputs.among(subject.history.keyspaces());
    Keyspace keyspace = subject.store().keyspace(name);
    if (snapshots.isEmpty() || inputs.chance(0.5)) {
      return new Source(name, keyspace, subject.history.current().rows(name));
    }
    Frozen frozen = inputs.among(snapshots);
    return new Source(
        "a snapshot of " + name, frozen.snapshot.view(keyspace), frozen.contents.rows(name));
  }
}

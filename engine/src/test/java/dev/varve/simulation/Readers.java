package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Entry;
import dev.varve.View;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.stats.Tally;
import dev.varve.internal.table.CachedRow;
import dev.varve.testing.fs.Operation;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The reads of a simulation that leave nothing open. */
final class Readers {
  private Readers() {}

  static String get(ModelledStore subject, Source source, Inputs inputs) {
    List<String> keys = Stream.generate(inputs::key).limit(1 + inputs.below(6)).toList();
    boolean succeeded =
        subject.read(() -> {
          List<byte[]> together = source.view().getAll(keys.stream().map(Text::bytes).toList());
          for (int i = 0; i < keys.size(); i++) {
            checkGets(source, keys.get(i), together.get(i));
          }
        });
    subject.note(
        subject.engine().tables.counters().concurrentReads.sum() > 0, Event.CONCURRENT_READS);
    subject.note(subject.engine().tables.readGroups().isRefused(), Event.CONCURRENT_READS_REFUSED);
    for (LiveKeyspace keyspace : subject.engine().views.current().tables().keyspaces()) {
      CachedRow row = new CachedRow(subject.engine().tables.cache());
      for (String text : keys) {
        Key key = Key.of(Text.bytes(text));
        subject.note(row.recall(keyspace.history(), key, KeyHash.of(key)), Event.ROW_CACHED);
      }
      subject.note(keyspace.seekMergeBytes > 0, Event.MERGED_FOR_SEEKS);
    }
    keys.forEach(key -> source.noteRead(Span.only(key), succeeded));
    return source.name() + " " + keys.stream().map(Text::show).toList();
  }

  static String scan(ModelledStore subject, Source source, Span span) {
    Tally rejections = subject.engine().tables.counters().filterRejections;
    long rejectionsBefore = rejections.sum();
    source.noteRead(span, subject.read(() -> checkScan(source, span)));
    subject.note(rejections.sum() > rejectionsBefore, Event.PREFIX_FILTER_REJECTED);
    return source.name() + " " + span;
  }

  /** Scans while flushes and compactions go on between the scan's own reads of the disk. */
  static String scanDuringBackgroundWork(ModelledStore subject, Source source, Inputs inputs) {
    Faults faults = subject.host.faults;
    AtomicBoolean stepping = new AtomicBoolean();
    long viewBefore = subject.engine().views.current().number();
    Consumer<Operation> usual =
        faults.observe(operation -> {
          if (operation.kind() == Operation.Kind.READ && !stepping.getAndSet(true)) {
            for (int steps = inputs.below(30); steps > 0; steps--) {
              subject.host.scheduler.stepAny();
            }
            stepping.set(false);
          }
        });
    String description = scan(subject, source, inputs.span());
    faults.observe(usual);
    subject.note(
        subject.engine().views.current().number() != viewBefore, Event.VIEW_CHANGED_DURING_READ);
    return description;
  }

  static void requireSame(String found, String expected, String what, String key) {
    if (!Objects.equals(found, expected)) {
      throw new AssertionError(
          "%s %s gave %s, not %s"
              .formatted(what, Text.show(key), Text.show(found), Text.show(expected)));
    }
  }

  private static void checkScan(Source source, Span span) {
    Iterator<Map.Entry<String, Row>> expected = source.rows(span).entrySet().iterator();
    for (Entry entry : source.view().scan(span.toRange(), Stream::toList)) {
      String key = Text.of(entry.key());
      Map.Entry<String, Row> row = expected.hasNext() ? expected.next() : null;
      requireSame(key, row == null ? null : row.getKey(), "The scan at", key);
      if (!Row.of(entry).equals(row.getValue())) {
        throw new AssertionError(
            "The scan at %s gave %s, not %s"
                .formatted(Text.show(key), Row.of(entry), row.getValue()));
      }
    }
    assertThat(expected.hasNext()).as("the scan ended early").isFalse();
  }

  private static void checkGets(Source source, String key, byte[] fromGetAll) {
    String expected = Row.valueOf(source.rows(Span.only(key)).get(key));
    View view = source.view();
    byte[] bytes = Text.bytes(key);
    requireSame(Text.of(fromGetAll), expected, "getAll", key);
    requireSame(Text.of(view.get(bytes)), expected, "get", key);
    byte[] buffer = new byte[expected == null ? 0 : expected.length()];
    int length = view.get(bytes, buffer);
    requireSame(length == buffer.length ? Text.of(buffer) : null, expected, "get into", key);
    assertThat(view.contains(bytes)).isEqualTo(expected != null);
  }
}

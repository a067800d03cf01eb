package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Snapshot;
import dev.varve.View;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The snapshots, transactions and cursors that a simulation keeps open. */
final class Handles {
  private static final int MAX_OPEN = 4;

  private record Frozen(Snapshot snapshot, Contents contents, long now) {}

  private final ModelledStore subject;
  private final List<Frozen> snapshots = new ArrayList<>();
  private final List<ModelledTransaction> transactions = new ArrayList<>();
  private final List<ModelledCursor> cursors = new ArrayList<>();

  Handles(ModelledStore subject) {
    this.subject = subject;
  }

  Source source(Inputs inputs) {
    return source(inputs, inputs.among(subject.history.keyspaces()));
  }

  /** A keyspace as it is now, or as a snapshot or a transaction sees it. */
  Source source(Inputs inputs, String name) {
    if (!transactions.isEmpty() && inputs.chance(0.25)) {
      return inputs.among(transactions).source(name);
    }
    if (snapshots.isEmpty() || inputs.chance(0.5)) {
      return subject.source(name);
    }
    Frozen frozen = inputs.among(snapshots);
    View view = frozen.snapshot.view(subject.store().keyspace(name));
    return new Source("a snapshot of " + name, name, view, frozen.contents, frozen.now, null);
  }

  String openSnapshot(Inputs inputs) {
    if (snapshots.size() == MAX_OPEN) {
      closeSnapshot(inputs);
    }
    snapshots.add(new Frozen(subject.store().snapshot(), subject.history.current(), subject.now()));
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
    cursors.add(new ModelledCursor(subject, source, span));
    return source.name() + " " + span + " " + cursors.getLast().wander(inputs);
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

  /** Begins one with a few writes and a narrow read, so that it has a fair chance to commit. */
  String beginTransaction(Inputs inputs) {
    String ended = transactions.size() == MAX_OPEN ? endTransaction(inputs) + ", then " : "";
    ModelledTransaction transaction = new ModelledTransaction(subject);
    transactions.add(transaction);
    List<Write> writes = inputs.chance(0.8) ? inputs.batch() : List.of();
    writes.forEach(transaction::write);
    Source source = transaction.source(inputs.among(subject.history.keyspaces()));
    return ended
        + writes
        + (inputs.chance(0.5)
            ? Readers.get(subject, source, inputs)
            : Readers.scan(subject, source, inputs.narrowSpan()));
  }

  String writeInTransaction(Inputs inputs) {
    if (transactions.isEmpty()) {
      return beginTransaction(inputs);
    }
    Write write = inputs.write();
    inputs.among(transactions).write(write);
    return write.toString();
  }

  String endTransaction(Inputs inputs) {
    if (transactions.isEmpty()) {
      return "";
    }
    ModelledTransaction transaction = transactions.remove(inputs.below(transactions.size()));
    String outcome = inputs.chance(0.9) ? transaction.commit() : "discarded";
    transaction.close();
    endCursors(source -> transaction.equals(source.transaction()));
    return outcome;
  }

  /** Drops a keyspace, unless it is the last. A later write creates another of the same name. */
  String dropKeyspace(Inputs inputs) {
    if (subject.history.keyspaces().size() < 2) {
      return "";
    }
    String name = inputs.among(subject.history.keyspaces());
    Upkeep.pileUpRuns(subject, name, inputs.oneOf(0, 4), inputs);
    for (int steps = inputs.below(4); steps > 0; steps--) {
      subject.host.scheduler.stepAny();
    }
    if (!subject.dropKeyspace(name)) {
      return name + " failed";
    }
    snapshots.replaceAll(it -> new Frozen(it.snapshot, it.contents.without(name), it.now));
    transactions.removeIf(transaction -> !transaction.outlives(name));
    endCursors(source ->
        source.keyspace().equals(name)
            || (source.transaction() != null && !transactions.contains(source.transaction())));
    return name;
  }

  /** Fails if the store keeps a read point that nobody has open, or has dropped one. */
  void checkReadPoints() {
    assertThat(subject.engine().snapshots.size())
        .as("read points")
        .isEqualTo(snapshots.size() + transactions.size() + cursors.size());
  }

  private void endCursors(Predicate<Source> hasEnded) {
    List<ModelledCursor> ended = cursors.stream().filter(it -> hasEnded.test(it.source)).toList();
    for (ModelledCursor cursor : ended) {
      cursor.assertEnded();
      ModelledTransaction transaction = cursor.source.transaction();
      if (transaction == null || transactions.contains(transaction)) {
        cursor.close();
      } else {
        subject.note(true, Event.CURSOR_ENDED_WITH_TRANSACTION); // Its read point must be gone.
      }
    }
    cursors.removeAll(ended);
  }
}

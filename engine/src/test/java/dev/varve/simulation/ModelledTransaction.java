package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Transaction;
import dev.varve.View;
import dev.varve.error.ConflictException;
import dev.varve.error.StoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** An open transaction beside what it must show, and the rules on when it conflicts. */
final class ModelledTransaction {
  /** A range that was read, beneath the first so many of the transaction's own writes. */
  private record Read(Source source, Span span, int ownWrites, boolean succeeded) {}

  private final ModelledStore subject;
  private final Transaction transaction;
  private final long began;
  private final int writesBefore;
  private final List<Write> writes = new ArrayList<>();
  private final List<Read> reads = new ArrayList<>();
  private final IdentityHashMap<Source, Integer> ownWritesSeen = new IdentityHashMap<>();
  private final Set<String> keyspacesUsed = new HashSet<>();
  private final long flushedBefore;
  private Contents contents;

  ModelledTransaction(ModelledStore subject) {
    this.subject = subject;
    transaction = subject.store().begin();
    began = subject.now();
    writesBefore = subject.visibleWrites().size();
    flushedBefore = flushedSequence();
    contents = subject.history.current();
  }

  Source source(String name) {
    keyspacesUsed.add(name);
    View view = transaction.view(subject.store().keyspace(name));
    Source source = new Source("a transaction on " + name, name, view, contents, began, this);
    ownWritesSeen.put(source, writes.size());
    return source;
  }

  void noteRead(Source source, Span span, boolean succeeded) {
    reads.add(new Read(source, span, ownWritesSeen.get(source), succeeded));
  }

  void write(Write write) {
    if (subject.createKeyspace(write.keyspace())) {
      keyspacesUsed.add(write.keyspace());
      write.addTo(transaction, subject.store().keyspace(write.keyspace()));
      writes.add(write);
      contents = contents.after(List.of(write));
    }
  }

  String commit() {
    if (!hasWritten()) {
      transaction.commit();
      return "with no writes";
    }
    boolean isStale = reads.stream().anyMatch(this::wouldDiffer);
    boolean isOverwritten = reads.stream().anyMatch(this::wasWritten);
    boolean hasExpired = reads.stream().anyMatch(this::hasExpired);
    boolean spansFlush = flushedSequence() > flushedBefore && !reads.isEmpty();
    try {
      boolean committed =
          subject.commit(writes, subject.engine().options.durability(), transaction::commit);
      assertThat(committed && isStale).as("committed though a read would differ").isFalse();
      subject.note(committed && spansFlush, Event.COMMIT_ACROSS_FLUSH);
      return Upkeep.outcome(committed);
    } catch (ConflictException conflict) {
      boolean wasSetBack = subject.now() < began && !reads.isEmpty();
      assertThat(isOverwritten || hasExpired || wasSetBack)
          .as("a reason for: %s", conflict)
          .isTrue();
      subject.note(wasSetBack, Event.CONFLICT_BY_CORRECTION);
      subject.note(isOverwritten, Event.CONFLICT);
      subject.note(!isOverwritten && hasExpired, Event.CONFLICT_BY_EXPIRY);
      return "conflict";
    } finally {
      close();
    }
  }

  void close() {
    transaction.close();
  }

  /** Takes note of a dropped keyspace. Returns false if that has ended the transaction. */
  boolean outlives(String dropped) {
    contents = contents.without(dropped);
    if (!keyspacesUsed.contains(dropped)) {
      return true;
    }
    if (hasWritten()) {
      assertThatThrownBy(transaction::commit)
          .isInstanceOfAny(IllegalStateException.class, StoreException.class);
    }
    close();
    return false;
  }

  private boolean hasWritten() {
    return writes.stream().anyMatch(write -> !write.span().isEmpty());
  }

  private boolean wouldDiffer(Read read) {
    Contents present = subject.history.current().after(writes.subList(0, read.ownWrites));
    return read.succeeded
        && !present
            .rows(read.source.keyspace(), read.span, subject.now())
            .equals(read.source.rows(read.span));
  }

  private boolean wasWritten(Read read) {
    return subject.visibleWrites().stream()
        .skip(writesBefore)
        .filter(write -> write.keyspace().equals(read.source.keyspace()))
        .anyMatch(write -> !write.span().intersection(read.span).isEmpty());
  }

  private boolean hasExpired(Read read) {
    return read.span.of(read.source.contents().cells(read.source.keyspace())).values().stream()
        .anyMatch(cell -> cell.changesBetween(began, subject.now()));
  }

  private long flushedSequence() {
    return subject.engine().views.current().version().flushed().lastSequence();
  }
}

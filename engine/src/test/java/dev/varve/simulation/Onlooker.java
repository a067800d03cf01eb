package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Seams;
import dev.varve.Snapshot;
import dev.varve.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A read-only store beside the writer, with a snapshot that it took at an earlier refresh. */
final class Onlooker implements AutoCloseable {
  private final Store store;
  private Snapshot snapshot;
  private Contents atSnapshot;
  private long snapshotTime;
  private final List<Keyspace> keyspacesAtSnapshot = new ArrayList<>();

  private Onlooker(Store store) {
    this.store = store;
  }

  Store store() {
    return store;
  }

  /** Whatever the writer and the refresh have done, the snapshot stays as it was. */
  static String look(ModelledStore subject, Inputs inputs) {
    boolean isLevel = refresh(subject);
    Onlooker onlooker = subject.onlooker;
    if (onlooker != null) {
      subject.host.faults.suspendedFor(() -> {
        if (!subject.host.faults.isHalted()) {
          onlooker.checkSnapshot(subject);
          if (isLevel && (onlooker.snapshot == null || inputs.chance(0.3))) {
            onlooker.takeSnapshot(subject);
          }
        }
      });
    }
    return Upkeep.outcome(isLevel);
  }

  static boolean open(ModelledStore subject) {
    return subject.onlooker != null
        || subject.attempt(() -> subject.onlooker = new Onlooker(subject.host.openBeside()));
  }

  /** Returns whether the reader has been shown to hold all that the writer does. */
  static boolean refresh(ModelledStore subject) {
    // In an outage the files may have a commit that is in doubt.
    if (!open(subject)
        || !subject.attempt(subject.onlooker.store::refresh)
        || subject.engine().health.inOutage()
        || subject.host.faults.isHalted()) {
      return false;
    }
    Store reader = subject.onlooker.store;
    if (!subject.engine().options.hasLog() && !subject.engine().logManager().isAllDurable()) {
      return false;
    }
    subject.host.faults.suspendedFor(() -> {
      assertThat(reader.sequence()).isEqualTo(subject.store().sequence());
      assertThat(reader.keyspaceNames()).isEqualTo(subject.store().keyspaceNames());
      assertThat(
              Contents.readFrom(reader)
                  .differencesFrom(subject.history.current().at(Seams.engine(reader).time.now())))
          .as("a reader beside the writer")
          .isEmpty();
    });
    return true;
  }

  @Override
  public void close() {
    store.close();
  }

  private void takeSnapshot(ModelledStore subject) {
    if (snapshot != null) {
      snapshot.close();
    }
    snapshot = store.snapshot();
    snapshotTime = Seams.engine(store).time.latest();
    atSnapshot = subject.history.current();
    keyspacesAtSnapshot.clear();
    store.keyspaceNames().forEach(name -> keyspacesAtSnapshot.add(store.keyspace(name)));
  }

  private void checkSnapshot(ModelledStore subject) {
    for (Keyspace keyspace : keyspacesAtSnapshot) {
      Map<String, Row> found = new TreeMap<>();
      snapshot
          .view(keyspace)
          .scan(Range.all(), Stream::toList)
          .forEach(entry -> found.put(Text.of(entry.key()), Row.of(entry)));
      assertThat(found)
          .as("a reader's snapshot")
          .isEqualTo(atSnapshot.rows(keyspace.name(), Span.ALL, snapshotTime));
      subject.note(
          snapshot.sequence() < subject.engine().views.current().version().flushed().lastSequence(),
          Event.READER_LEFT_BEHIND);
    }
  }
}

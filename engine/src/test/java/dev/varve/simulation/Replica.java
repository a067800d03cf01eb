package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Change;
import dev.varve.ChangeFeed;
import dev.varve.Commit;
import dev.varve.Store;
import dev.varve.backup.Backups;
import dev.varve.error.ChangesLostException;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.version.KeptChanges;
import dev.varve.options.Options;
import dev.varve.testing.ObjectStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A backup, with the commits that a feed has given since. It outlives the crashes of its store. */
record Replica(Contents contents, long sequence) {
  /**
   * Takes a backup of the store or of a reader, checks a restore of it, and starts the replica from
   * there.
   */
  static String backUp(ModelledStore subject, Inputs inputs) {
    Store source = subject.store();
    if (inputs.chance(0.5) && Onlooker.refresh(subject)) {
      source = subject.onlooker.store();
    }
    Store chosen = source;
    ObjectStore repository = new ObjectStore();
    Backups backups = Backups.at(repository.root());
    if (!chosen.equals(subject.store())) {
      // The simulated disk tells only the first sync of a failure, where Linux tells the writer's
      // too.
      subject.host.faults.suspendedFor(() -> backups.take(chosen));
    } else if (!subject.attempt(() -> backups.take(chosen))) {
      assertThat(repository.files).as("the remains of a failed backup").isEmpty();
      return "failed";
    }
    var backup = backups.list().getLast();
    assertThat(backup.sequence()).isEqualTo(subject.store().sequence());
    Host elsewhere = new Host(1);
    elsewhere.time.set(subject.host.time.now());
    elsewhere.restore(backups, backup, Host.DIRECTORY);
    try (Store restored = elsewhere.open(elsewhere.equip(Options.defaults().mustExist()))) {
      assertThat(restored.sequence()).isEqualTo(backup.sequence());
      assertThat(
              Contents.readFrom(restored)
                  .differencesFrom(subject.history.current().at(elsewhere.time.now())))
          .as("a restored backup")
          .isEmpty();
    }
    if (subject.engine().views.current().version().kept().isOn()) {
      subject.replica = new Replica(subject.history.current(), backup.sequence());
    }
    subject.note(
        true, chosen.equals(subject.store()) ? Event.BACKUP_OF_WRITER : Event.BACKUP_OF_READER);
    return "at " + backup.sequence();
  }

  /** Applies what the store's feed has, or a reader's. */
  static String follow(ModelledStore subject, Inputs inputs) {
    boolean byReader = inputs.chance(0.5) && Onlooker.open(subject);
    if (subject.replica != null) {
      subject.attempt(() -> follow(subject, byReader ? subject.onlooker.store() : subject.store()));
    }
    return subject.replica == null ? "none" : "to " + subject.replica.sequence;
  }

  /** After an open all is durable, and nothing that the feed has shown may be gone. */
  static void checkAfterOpen(ModelledStore subject) {
    if (subject.replica != null && !subject.engine().options.isReadOnly()) {
      assertThat(subject.replica.sequence)
          .as("the last commit that was shown")
          .isLessThanOrEqualTo(subject.store().sequence());
      follow(subject, subject.store());
      assertThat(subject.replica == null || subject.replica.sequence == subject.store().sequence())
          .as("the replica has caught up")
          .isTrue();
      subject.note(subject.replica != null, Event.FEED_ACROSS_RESTART);
    }
  }

  private static void follow(ModelledStore subject, Store source) {
    try (ChangeFeed feed = source.changes(subject.replica.sequence)) {
      for (Commit commit; (commit = feed.poll(Duration.ZERO)) != null; ) {
        assertThat(commit.sequence()).isGreaterThan(subject.replica.sequence);
        List<Write> writes =
            commit.changes().stream().flatMap(change -> writesOf(subject, change)).toList();
        subject.replica = new Replica(subject.replica.contents.after(writes), commit.sequence());
      }
    } catch (ChangesLostException e) {
      KeptChanges kept = subject.engine().views.current().version().kept();
      if (subject.engine().options.hasLog() && kept.bytes() < kept.retentionBytes()) {
        throw new AssertionError("Changes were lost within the retention", e);
      }
      subject.note(true, Event.CHANGES_LOST);
      subject.replica = null;
      return;
    }
    if (subject.replica.sequence == subject.store().sequence()) {
      long now = subject.now();
      assertThat(
              subject.replica.contents.at(now).differencesFrom(subject.history.current().at(now)))
          .as("the replica")
          .isEmpty();
    }
  }

  private static Stream<Write> writesOf(ModelledStore subject, Change change) {
    String name = change.keyspace();
    String key = Text.of(change.key());
    Row row =
        new Row(
            Text.of(change.value()),
            change.expiresAt().map(Instant::toEpochMilli).orElse(Expiry.NEVER));
    subject.note(change.kind() == Change.Kind.INGEST, Event.INGEST_IN_FEED);
    subject.note(change.kind() == Change.Kind.DROP, Event.DROP_IN_FEED);
    return switch (change.kind()) {
      case PUT -> Stream.of(new Write.Put(name, key, row));
      case MERGE -> Stream.of(new Write.Merge(name, key, row));
      case DELETE -> Stream.of(new Write.Delete(name, key));
      case DELETE_RANGE, DROP ->
          Stream.of(
              new Write.DeleteRange(
                  name, new Span(key, change.limit().map(Text::of).orElse(null))));
      case INGEST -> Stream.empty();
    };
  }
}

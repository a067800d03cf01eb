package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.observe.Stats;
import dev.varve.options.Options;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rows in a store of their own, with the changelog offsets that they are good for. Not thread-safe.
 *
 * <p>The changelog is their log, so the store has none. A crash returns all its keyspaces to one
 * earlier point, at which the commit point is never ahead of the rows. Rows that are ahead of it do
 * no harm if Kafka will write them again, but under exactly-once they may have been aborted.
 *
 * <p>An open drops the keyspaces of other generations, and puts back the rows that the undo log
 * holds. If it wants another layout, it copies the rows into the next generation, and one commit
 * switches to that.
 */
final class CommittedRows implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CommittedRows.class);
  private static final byte[] COMMIT_KEY = "commit".getBytes(UTF_8);
  private static final long BATCH_BYTES = 1 << 20;

  /** What an open does about writes that came after the last commit. */
  enum Uncommitted {
    KEEP,
    ROLL_BACK,
    /** For when commits are too rare for a log of all that followed one. */
    START_OVER
  }

  private final Store store;
  private final Keyspace commits;
  private final UndoLog undo;
  private final Settings settings;
  private final Batch batch = new Batch();
  private Uncommitted uncommitted;
  private Rows rows;
  private CommitPoint last;
  private @Nullable CommittedView committed;
  private @Nullable Long flushedAtNanos;

  CommittedRows(Handover handover, Layout layout, Settings settings, Uncommitted uncommitted) {
    this.settings = settings;
    this.uncommitted = uncommitted;
    store =
        Store.open(
            handover.ownFolder(), Options.defaults().withBudget(settings.budget()).withoutLog());
    try {
      commits = store.keyspace("commits");
      undo = new UndoLog(store);
      byte[] recorded = commits.get(COMMIT_KEY);
      last = recorded == null ? CommitPoint.start(layout) : CommitPoint.decode(recorded);
      rows = new Rows(store, last.rowsName());
      Migration migration = new Migration(last.layout(), layout);
      migration.check(handover.ownFolder(), handover.hasChangelog());
      dropOtherGenerations();
      undo.rollBack(rows);
      if (last.isOvertaken()) {
        startOver();
      }
      takeOver(handover);
      if (!last.layout().equals(layout)) {
        LOG.info("Store {} migrates from a {} to a {}", handover.name(), last.layout(), layout);
        migrate(migration);
      }
      if (!Arrays.equals(recorded, last.encode())) {
        record(last, batch.clear());
        store.flush();
      }
      renewCommittedView();
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  /** Bounds the heap that many writes take. */
  static void writeIfLarge(Store store, Batch batch) {
    if (batch.sizeBytes() >= BATCH_BYTES) {
      store.write(batch);
      batch.clear();
    }
  }

  CommitPoint lastCommit() {
    return last;
  }

  Rows rows() {
    return rows;
  }

  Stats stats() {
    return store.stats();
  }

  /**
   * Of a transactional store. Unless it is held, it lasts until the next commit or restored batch.
   */
  CommittedView committed() {
    return requireNonNull(committed);
  }

  /** Takes a key of the changelog. A null value deletes. */
  void write(byte[] key, byte @Nullable [] value) {
    if (uncommitted == Uncommitted.START_OVER && !last.isOvertaken()) {
      record(last.overtaken(), batch.clear());
    }
    last.layout().write(key, value, this::writeRow);
  }

  /** Writes records of the changelog, which are committed already. */
  void restore(List<ConsumerRecord<byte[], byte[]>> records, Position position) {
    batch.clear();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      last.layout()
          .write(record.key(), record.value(), (key, value) -> rows.write(batch, key, value));
      writeIfLarge(store, batch);
    }
    record(last.restoredTo(position), batch);
    renewCommittedView();
  }

  void undoUncommittedWrites() {
    uncommitted = uncommitted == Uncommitted.KEEP ? Uncommitted.ROLL_BACK : uncommitted;
  }

  /** Whether a write is final at once. If not, what cannot be undone must wait for a commit. */
  boolean neverRollsBack() {
    return uncommitted != Uncommitted.ROLL_BACK;
  }

  void commit(Map<TopicPartition, Long> offsets, Position position) {
    undo.clearIn(batch.clear());
    record(last.at(offsets, position), batch);
    renewCommittedView();
    long now = System.nanoTime();
    if (flushedAtNanos == null
        || Duration.ofNanos(now - flushedAtNanos).compareTo(settings.flushInterval()) >= 0) {
      store.flush();
      flushedAtNanos = now;
    }
  }

  @Override
  public void close() {
    store.close();
  }

  private void writeRow(byte[] key, byte @Nullable [] value) {
    if (uncommitted == Uncommitted.ROLL_BACK) {
      undo.note(rows, key);
    }
    rows.write(key, value);
  }

  private void startOver() {
    record(last.at(Map.of(), Position.emptyPosition()), rows.clearIn(batch.clear()));
  }

  private void takeOver(Handover handover) {
    if (handover.hasChangelog()) {
      if (last.isOnlyCopy() && handover.hasRocksDbCopy()) {
        startOver();
        store.flush(); // RocksDB's copy is the only sign that this one is stale.
      }
      handover.deleteRocksDbCopy();
    }
    last = last.asOnlyCopy(handover.hasChangelog());
  }

  /** One commit moves to the finished copy, so a crash leaves the old rows or the new. */
  private void migrate(Migration migration) {
    CommitPoint next = last.migratedTo(migration.to());
    Rows copy = new Rows(store, next.rowsName());
    migration.copy(store, rows, copy);
    record(next, batch.clear());
    store.flush();
    rows = copy;
    dropOtherGenerations();
  }

  private void dropOtherGenerations() {
    for (String keyspace : store.keyspaceNames()) {
      if (keyspace.startsWith("rows") && !Rows.includes(last.rowsName(), keyspace)) {
        store.dropKeyspace(keyspace);
      }
    }
  }

  private void record(CommitPoint point, Batch with) {
    store.write(with.put(commits, COMMIT_KEY, point.encode()));
    last = point;
  }

  private void renewCommittedView() {
    CommittedView old = committed;
    committed = settings.isTransactional() ? new CommittedView(store, rows) : null;
    if (old != null) {
      old.close();
    }
  }
}

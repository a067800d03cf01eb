package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.View;
import dev.varve.error.StoreException;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a store of their own, with the changelog offsets that they are good for. Not thread-safe.
 *
 * <p>The changelog is their log, so the store has none. A crash returns all its keyspaces to one
 * earlier point, at which the commit point is never ahead of the rows. Rows that are ahead of it do
 * no harm if Kafka will write them again, but under exactly-once they may have been aborted.
 */
final class CommittedRows implements AutoCloseable {
  private static final byte[] COMMIT_KEY = "commit".getBytes(UTF_8);
  private static final long RESTORE_BATCH_BYTES = 1 << 20;

  /** What an open does about writes that came after the last commit. */
  enum Uncommitted {
    KEEP,
    ROLL_BACK,
    /** For when commits are too rare for a log of all that followed one. */
    START_OVER
  }

  private final Store store;
  private final Keyspace rows;
  private final Keyspace commits;
  private final UndoLog undo;
  private final Uncommitted uncommitted;
  private final Settings settings;
  private final Batch batch = new Batch();
  private CommitPoint last;
  private @Nullable Snapshot committedView;
  private @Nullable Long flushedAtNanos;

  CommittedRows(Path folder, String kind, Settings settings, Uncommitted uncommitted) {
    this.settings = settings;
    this.uncommitted = uncommitted;
    store = Store.open(folder, Options.defaults().withBudget(settings.budget()).withoutLog());
    try {
      rows = store.keyspace("rows");
      commits = store.keyspace("commits");
      undo = new UndoLog(rows, store.keyspace("undo"));
      byte[] recorded = commits.get(COMMIT_KEY);
      last = recorded == null ? CommitPoint.start(kind) : CommitPoint.decode(recorded);
      if (!last.kind().equals(kind)) {
        throw new StoreException(
            "%s holds a %s, not a %s; delete it to restore it from its changelog"
                .formatted(folder, last.kind(), kind));
      }
      undo.rollBack();
      if (last.isOvertaken()) {
        record(CommitPoint.start(kind), batch.deleteRange(rows, Range.all()));
      } else if (recorded == null) {
        record(last, batch);
      }
      renewCommittedView();
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  CommitPoint lastCommit() {
    return last;
  }

  Keyspace latest() {
    return rows;
  }

  /** Lasts until the next commit or restored batch. Its cursors outlive it. */
  View committed() {
    return committedView == null ? rows : committedView.view(rows);
  }

  /** A null value deletes. */
  void write(byte[] key, byte @Nullable [] value) {
    if (uncommitted == Uncommitted.ROLL_BACK) {
      undo.note(key);
    } else if (uncommitted == Uncommitted.START_OVER && !last.isOvertaken()) {
      record(last.overtaken(), batch.clear());
    }
    if (value == null) {
      rows.delete(key);
    } else {
      rows.put(key, value);
    }
  }

  /** Writes rows from the changelog, which are committed already. */
  void restore(
      List<KeyValue<byte[], byte @Nullable []>> records, Position position, long streamTime) {
    batch.clear();
    for (KeyValue<byte[], byte @Nullable []> record : records) {
      if (record.value == null) {
        batch.delete(rows, record.key);
      } else {
        batch.put(rows, record.key, record.value);
      }
      if (batch.sizeBytes() >= RESTORE_BATCH_BYTES) {
        store.write(batch);
        batch.clear();
      }
    }
    record(
        new CommitPoint(last.kind(), last.offsets(), position, streamTime, last.isOvertaken()),
        batch);
    renewCommittedView();
  }

  /** Whether a write is final at once. If not, what cannot be undone must wait for a commit. */
  boolean neverRollsBack() {
    return uncommitted != Uncommitted.ROLL_BACK;
  }

  void commit(CommitPoint point) {
    undo.clearIn(batch.clear());
    record(point, batch);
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

  private void record(CommitPoint point, Batch with) {
    store.write(with.put(commits, COMMIT_KEY, point.encode()));
    last = point;
  }

  private void renewCommittedView() {
    if (committedView != null) {
      committedView.close();
    }
    committedView = settings.isTransactional() ? store.snapshot() : null;
  }
}

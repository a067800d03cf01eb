package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.processor.internals.ProcessorContextUtils;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.internals.StoreQueryUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What all kinds of store share: their life in a task, commits, restoring and position. Keys are
 * those of the changelog. Thread-safe, since interactive queries have their own threads.
 */
final class StoreCore {
  private static final Logger LOG = LoggerFactory.getLogger(StoreCore.class);
  private static final String POSITIONS_IN_CHANGELOG = "__iq.consistency.offset.vector.enabled__";

  final String name;
  final Layout layout;

  /** Of windows or sessions. */
  final long retentionMs;

  private volatile @Nullable CommittedRows rows;
  private @Nullable StateStoreContext context;
  private @Nullable Sensor droppedRecords;
  private @Nullable Retention retention;
  private volatile Position position = Position.emptyPosition();
  private boolean isTransactional;
  private boolean hasChanged;

  StoreCore(String name, Layout layout, long retentionMs) {
    this.name = name;
    this.layout = layout;
    this.retentionMs = retentionMs;
  }

  synchronized void init(StateStoreContext task, StateStore root) {
    closeRows();
    Settings settings = Settings.of(task.appConfigs());
    CommittedRows opened =
        guarded(() ->
            new CommittedRows(
                new Handover(task, name), layout, settings, uncommitted(settings, task)));
    rows = opened;
    context = task;
    hasChanged = false;
    isTransactional = settings.isTransactional();
    position = opened.lastCommit().position().copy();
    try {
      Segments segments = layout.segments();
      if (segments != null) {
        retention = guarded(() -> new Retention(segments, retentionMs, opened.rows()));
        droppedRecords =
            TaskMetrics.droppedRecordsSensor(
                Thread.currentThread().getName(),
                task.taskId().toString(),
                ProcessorContextUtils.metricsImpl(task));
      }
      StoreMetrics.register(task, name, () -> rows);
      task.register(root, (RecordBatchingStateRestoreCallback) this::restore);
    } catch (RuntimeException e) {
      closeRows();
      throw e;
    }
  }

  boolean isOpen() {
    return rows != null;
  }

  synchronized void close() {
    try {
      if (rows != null) {
        handover().withholdOffsets();
      }
    } finally {
      closeRows();
    }
  }

  /** No offsets mean that those so far no longer hold. */
  synchronized void commit(Map<TopicPartition, Long> offsets) {
    if (rows == null) {
      return;
    }
    change(open -> {
      boolean isForeign = !hasChanged && handover().hasCheckpointFile();
      Map<TopicPartition, Long> kept =
          new HashMap<>(offsets.isEmpty() ? Map.of() : open.lastCommit().offsets());
      kept.putAll(isForeign ? Map.of() : offsets);
      kept.values().removeIf(Objects::isNull);
      open.commit(kept, position.copy());
      deleteExpired(open);
    });
  }

  synchronized @Nullable Long committedOffset(TopicPartition partition) {
    return open().lastCommit().offsets().get(partition);
  }

  /** Kafka asks at each logged write. Like its own segmented stores, this gives no copy. */
  Position position() {
    return position;
  }

  synchronized <R> QueryResult<R> query(
      Query<R> query, PositionBound bound, QueryConfig config, StateStore store) {
    // Kafka 4.3 has no transactional stores, and its queries have no isolation level to ask for.
    boolean lags = rows != null && isTransactional && lags(config.getIsolationLevel());
    Position seen = lags ? open().lastCommit().position() : position;
    return StoreQueryUtils.handleBasicQueries(query, bound, config, store, seen, context);
  }

  /** A null value deletes. A write too old to be kept is counted as dropped. */
  synchronized void put(byte[] key, byte @Nullable [] value) {
    change(open -> {
      hasChanged = true;
      if (retention != null && !retention.admits(key)) {
        requireNonNull(droppedRecords).record();
        LOG.warn("Store {} drops a record that is older than its retention", name);
        return;
      }
      open.write(key, value);
      StoreQueryUtils.updatePosition(position, context);
      if (retention != null) {
        retention.add(key); // Only now, so that a refused write expires nothing.
        if (open.neverRollsBack()) {
          deleteExpired(open);
        }
      }
    });
  }

  /** From now until the close, has the next open roll back what no commit has covered. */
  synchronized void undoUncommittedWrites() {
    open().undoUncommittedWrites();
  }

  /** As in RocksDB's stores, removing a session neither moves the position nor drops a segment. */
  synchronized void removeSession(byte[] key) {
    change(open -> {
      hasChanged = true;
      retention().advanceTo(key);
      if (retention().hasSegmentOf(key)) {
        open.write(key, null);
      }
    });
  }

  synchronized byte @Nullable [] get(byte[] key, IsolationLevel isolation) {
    Segments segments = layout.segments();
    try {
      Rows.Reader reader = reader(isolation);
      if (segments == null) {
        return reader.get(key);
      }
      return segments.timeOf(key) < earliestLive() ? null : reader.get(segments.rowKey(key));
    } catch (StoreException e) {
      throw failure(e);
    }
  }

  synchronized RowCursor cursor(Span span, boolean forward, IsolationLevel isolation) {
    return guarded(() -> reader(isolation).cursor(span, forward));
  }

  /** Null if reads at this level see the latest rows. */
  synchronized @Nullable CommittedView holdCommitted(IsolationLevel isolation) {
    return lags(isolation) ? open().committed().hold() : null;
  }

  synchronized long estimateRows() {
    return guarded(() -> open().rows().estimate());
  }

  synchronized long earliestLive() {
    return retention().earliestLive();
  }

  synchronized List<Long> segmentsBetween(long earliest, long latest) {
    return retention().segmentsBetween(earliest, latest);
  }

  InvalidStateStoreException closedFailure() {
    return new InvalidStateStoreException("Store " + name + " is currently closed");
  }

  ProcessorStateException failure(StoreException cause) {
    return new ProcessorStateException("Store " + name + " failed: " + cause.getMessage(), cause);
  }

  private synchronized void restore(Collection<ConsumerRecord<byte[], byte[]>> records) {
    boolean hasPositions =
        Boolean.parseBoolean(
            String.valueOf(requireNonNull(context).appConfigs().get(POSITIONS_IN_CHANGELOG)));
    hasChanged = true;
    if (retention != null) {
      // What would expire within this batch need not be written.
      records.forEach(record -> retention().advanceTo(record.key()));
    }
    List<ConsumerRecord<byte[], byte[]>> live = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(
          record, hasPositions, position);
      if (retention == null) {
        live.add(record);
      } else if (retention.admits(record.key())) {
        live.add(record);
        retention.add(record.key());
      }
    }
    change(open -> {
      open.restore(live, position.copy());
      deleteExpired(open);
    });
  }

  private static CommittedRows.Uncommitted uncommitted(Settings settings, StateStoreContext task) {
    // A global store is written from a topic's committed records.
    if (!settings.isExactlyOnce() || task.taskId().subtopology() < 0) {
      return CommittedRows.Uncommitted.KEEP;
    }
    return settings.isTransactional()
        ? CommittedRows.Uncommitted.ROLL_BACK
        : CommittedRows.Uncommitted.START_OVER;
  }

  private void deleteExpired(CommittedRows open) {
    if (retention != null) {
      retention.deleteHidden(open.rows());
    }
  }

  private void closeRows() {
    CommittedRows open = rows;
    rows = null;
    retention = null;
    if (open != null) {
      guarded(() -> {
        open.close();
        return open;
      });
    }
  }

  private Handover handover() {
    return new Handover(requireNonNull(context), name);
  }

  private boolean lags(IsolationLevel isolation) {
    return isTransactional && isolation == IsolationLevel.READ_COMMITTED;
  }

  /** Another thread may only use it while it holds this monitor, or the view. */
  Rows.Reader reader(IsolationLevel isolation) {
    return lags(isolation) ? open().committed().reader : open().rows().latest();
  }

  CommittedRows open() {
    CommittedRows open = rows;
    if (open == null) {
      throw closedFailure();
    }
    return open;
  }

  private Retention retention() {
    if (retention == null) {
      throw closedFailure();
    }
    return retention;
  }

  private void change(Consumer<CommittedRows> change) {
    try {
      change.accept(open());
    } catch (StoreException e) {
      throw failure(e);
    }
  }

  private <T> T guarded(Supplier<T> call) {
    try {
      return call.get();
    } catch (StoreException e) {
      throw failure(e);
    }
  }
}

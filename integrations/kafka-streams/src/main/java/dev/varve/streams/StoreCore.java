package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.View;
import dev.varve.error.StoreException;
import java.io.File;
import java.nio.file.Path;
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
import org.apache.kafka.streams.KeyValue;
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

  /** Where Kafka kept offsets before its stores did. */
  private static final String OLD_CHECKPOINT_FILE = ".checkpoint";

  final String name;

  private final String kind;
  private final @Nullable Segments segments;
  private volatile @Nullable CommittedRows rows;
  private @Nullable StateStoreContext context;
  private @Nullable Sensor droppedRecords;
  private Position position = Position.emptyPosition();
  private Retention retention = Retention.FOR_EVER;
  private boolean isTransactional;
  private boolean hasChanged;

  /** Rows expire if there are {@code segments}. */
  StoreCore(String name, String kind, @Nullable Segments segments) {
    this.name = name;
    this.kind = kind;
    this.segments = segments;
  }

  synchronized void init(StateStoreContext task, StateStore root) {
    close();
    Settings settings = Settings.of(task.appConfigs());
    Path folder = task.stateDir().toPath().resolve("varve").resolve(name);
    CommittedRows opened =
        guarded(() -> new CommittedRows(folder, kind, settings, uncommitted(settings, task)));
    rows = opened;
    context = task;
    hasChanged = false;
    isTransactional = settings.isTransactional();
    position = opened.lastCommit().position().copy();
    try {
      if (segments != null) {
        change(open -> {
          retention = new TimedRetention(segments, open.latest(), open.lastCommit().streamTime());
          retention.dropExpired();
        });
        droppedRecords =
            TaskMetrics.droppedRecordsSensor(
                Thread.currentThread().getName(),
                task.taskId().toString(),
                ProcessorContextUtils.metricsImpl(task));
      }
      task.register(root, (RecordBatchingStateRestoreCallback) this::restore);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  boolean isOpen() {
    return rows != null;
  }

  synchronized void close() {
    CommittedRows open = rows;
    rows = null;
    if (open != null) {
      guarded(() -> {
        open.close();
        return open;
      });
    }
  }

  /** No offsets mean that those so far no longer hold. */
  synchronized void commit(Map<TopicPartition, Long> offsets) {
    if (rows == null) {
      return;
    }
    change(open -> {
      // Kafka hands an old checkpoint to whatever store it finds, though it may be RocksDB's.
      boolean isForeign =
          !hasChanged && new File(requireNonNull(context).stateDir(), OLD_CHECKPOINT_FILE).exists();
      Map<TopicPartition, Long> kept =
          new HashMap<>(offsets.isEmpty() ? Map.of() : open.lastCommit().offsets());
      kept.putAll(isForeign ? Map.of() : offsets);
      kept.values().removeIf(Objects::isNull);
      open.commit(new CommitPoint(kind, kept, position.copy(), retention.streamTime(), false));
      retention.dropExpired();
    });
  }

  synchronized @Nullable Long committedOffset(TopicPartition partition) {
    return open().lastCommit().offsets().get(partition);
  }

  synchronized Position position() {
    return position.copy();
  }

  synchronized <R> QueryResult<R> query(
      Query<R> query, PositionBound bound, QueryConfig config, StateStore store) {
    boolean lags = rows != null && lags(config.getIsolationLevel());
    Position seen = lags ? open().lastCommit().position() : position;
    return StoreQueryUtils.handleBasicQueries(query, bound, config, store, seen, context);
  }

  /** A null value deletes. A value too old to be kept is counted as dropped. */
  synchronized void put(byte[] key, byte @Nullable [] value) {
    change(open -> {
      hasChanged = true;
      byte[] rowKey = retention.keyToWrite(key);
      if (rowKey != null) {
        open.write(rowKey, value);
        retention.advanceTo(key); // Only now, so that a refused write expires nothing.
        StoreQueryUtils.updatePosition(position, context);
        if (open.neverRollsBack()) {
          retention.dropExpired();
        }
      } else if (value != null) {
        requireNonNull(droppedRecords).record();
        LOG.warn("Store {} drops a record that is older than its retention", name);
      }
    });
  }

  synchronized byte @Nullable [] get(byte[] key, IsolationLevel isolation) {
    byte[] rowKey = retention.keyToRead(key, streamTime(isolation));
    try {
      return rowKey == null ? null : view(isolation).get(rowKey);
    } catch (StoreException e) {
      throw failure(e);
    }
  }

  synchronized Cursor cursor(Range range, IsolationLevel isolation) {
    return guarded(() -> view(isolation).cursor(range));
  }

  synchronized long estimateRows() {
    return guarded(() -> open().latest().estimateRows());
  }

  synchronized long streamTime(IsolationLevel isolation) {
    CommittedRows open = open();
    return lags(isolation) ? open.lastCommit().streamTime() : retention.streamTime();
  }

  synchronized long oldestTimeKept() {
    return retention.oldestTimeKept();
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
    List<KeyValue<byte[], byte @Nullable []>> restored = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(
          record, hasPositions, position);
      hasChanged = true;
      byte[] rowKey = retention.keyToWrite(record.key());
      if (rowKey != null) {
        retention.advanceTo(record.key());
        restored.add(new KeyValue<>(rowKey, record.value()));
      }
    }
    change(open -> {
      open.restore(restored, position.copy(), retention.streamTime());
      retention.dropExpired();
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

  private boolean lags(IsolationLevel isolation) {
    return isTransactional && isolation == IsolationLevel.READ_COMMITTED;
  }

  private View view(IsolationLevel isolation) {
    return lags(isolation) ? open().committed() : open().latest();
  }

  private CommittedRows open() {
    CommittedRows open = rows;
    if (open == null) {
      throw closedFailure();
    }
    return open;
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

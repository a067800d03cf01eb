package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;

/** The methods that every state store has. A read-only view is another store on the same core. */
abstract class BytesStore implements StateStore {
  final StoreCore core;
  final IsolationLevel isolation;

  BytesStore(StoreCore core, IsolationLevel isolation) {
    this.core = core;
    this.isolation = requireNonNull(isolation, "isolationLevel cannot be null");
  }

  @Override
  public String name() {
    return core.name;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    core.init(context, root);
  }

  @Override
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    core.commit(changelogOffsets);
  }

  @Override
  public @Nullable Long committedOffset(TopicPartition partition) {
    return core.committedOffset(partition);
  }

  @Override
  @SuppressWarnings("deprecation") // Kafka still asks, and would otherwise keep its own file.
  public boolean managesOffsets() {
    return true;
  }

  @Override
  public boolean persistent() {
    return true;
  }

  @Override
  public boolean isOpen() {
    return core.isOpen();
  }

  @Override
  public void close() {
    core.close();
  }

  @Override
  public <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
    return core.query(query, bound, config, this);
  }

  @Override
  public Position getPosition() {
    return core.position();
  }

  static byte[] bytesOf(Bytes key) {
    return requireNonNull(key, "key cannot be null").get();
  }
}

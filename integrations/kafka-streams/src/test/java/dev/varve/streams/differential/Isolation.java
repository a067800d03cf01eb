package dev.varve.streams.differential;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.query.QueryConfig;

/** Reaches the isolation levels of queries by reflection, since Kafka 4.3 has none. */
final class Isolation {
  static final boolean EXISTS =
      Stream.of(QueryConfig.class.getMethods())
          .anyMatch(it -> it.getName().equals("getIsolationLevel"));

  static final List<IsolationLevel> LEVELS =
      EXISTS ? List.of(IsolationLevel.values()) : List.of(IsolationLevel.READ_UNCOMMITTED);

  private Isolation() {}

  /** The view of a store that {@code KafkaStreams.store} reads. */
  static Object view(Object store, IsolationLevel level) {
    return EXISTS ? Private.call(store, "readOnly", level) : store;
  }

  static QueryConfig config(IsolationLevel level) {
    try {
      return EXISTS
          ? QueryConfig.class
              .getConstructor(boolean.class, IsolationLevel.class)
              .newInstance(false, level)
          : new QueryConfig(false);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("QueryConfig has changed", e);
    }
  }
}

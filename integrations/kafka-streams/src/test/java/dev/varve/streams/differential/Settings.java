package dev.varve.streams.differential;

import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;

/**
 * How the application is set up between two restarts.
 *
 * @param size that of windows, and the gap of sessions
 * @param slack how much longer rows are retained than they must be
 * @param logsPositions whether changelog records carry their store's position
 */
record Settings(
    Guarantee guarantee,
    long cacheBytes,
    long emitIntervalMs,
    boolean logsPositions,
    boolean headers,
    Duration size,
    Duration grace,
    Duration slack) {

  enum Guarantee {
    AT_LEAST_ONCE,
    EXACTLY_ONCE,
    TRANSACTIONAL_STORES
  }

  Settings withHeaders() {
    return new Settings(
        guarantee, cacheBytes, emitIntervalMs, logsPositions, true, size, grace, slack);
  }

  Settings with(Duration newGrace, Duration newSlack) {
    return new Settings(
        guarantee, cacheBytes, emitIntervalMs, logsPositions, headers, size, newGrace, newSlack);
  }

  Duration retention() {
    return size.plus(grace).plus(slack);
  }

  Properties config(Engine engine) {
    Properties config = new Properties();
    config.put("application.id", "app");
    config.put("bootstrap.servers", "127.0.0.1:1");
    config.put("dsl.store.suppliers.class", engine.dslSuppliers);
    config.put("dsl.store.format", headers ? "headers" : "default");
    config.put("default.key.serde", Latin1.class);
    config.put("default.value.serde", Latin1.class);
    config.put("statestore.cache.max.bytes", cacheBytes);
    config.put("max.task.idle.ms", StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    config.put("topology.optimization", StreamsConfig.SINGLE_STORE_SELF_JOIN);
    config.put("__emit.interval.ms.kstreams.windowed.aggregation__", emitIntervalMs);
    config.put("__emit.interval.ms.kstreams.outer.join.spurious.results.fix__", emitIntervalMs);
    config.put("__iq.consistency.offset.vector.enabled__", logsPositions);
    if (guarantee != Guarantee.AT_LEAST_ONCE) {
      config.put("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2);
    }
    if (guarantee == Guarantee.TRANSACTIONAL_STORES) {
      config.put("enable.transactional.statestores", true);
    }
    return config;
  }
}

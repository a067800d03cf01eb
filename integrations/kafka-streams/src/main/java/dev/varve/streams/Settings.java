package dev.varve.streams;

import static java.util.Objects.requireNonNull;

import dev.varve.options.Budget;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

/**
 * What a store takes from the configuration of its instance.
 *
 * @param isTransactional whether Kafka commits its stores with each transaction
 */
record Settings(
    Budget budget, Duration flushInterval, boolean isExactlyOnce, boolean isTransactional) {
  private static final String TRANSACTIONAL = "enable.transactional.statestores";

  private static final ConfigDef KNOWN =
      new ConfigDef()
          .define(
              VarveConfig.BUDGET_BYTES,
              ConfigDef.Type.LONG,
              256L << 20,
              ConfigDef.Range.between(16L << 20, 1L << 40),
              ConfigDef.Importance.HIGH,
              "")
          .define(
              VarveConfig.FLUSH_INTERVAL_MS,
              ConfigDef.Type.LONG,
              10_000,
              ConfigDef.Range.atLeast(0),
              ConfigDef.Importance.LOW,
              "")
          .define(TRANSACTIONAL, ConfigDef.Type.BOOLEAN, false, ConfigDef.Importance.LOW, "");

  /** Kafka gives a store nothing that names its instance, but no two may share a state folder. */
  private record Instance(String stateFolder, String applicationId, long bytes) {}

  /** A budget is only a token while no store is open, so these need never be removed. */
  private static final Map<Instance, Budget> BUDGETS = new ConcurrentHashMap<>();

  /** Throws {@link ConfigException} for a bad value. */
  static Settings of(Map<String, ?> config) {
    Map<String, Object> parsed = KNOWN.parse(config);
    Instance instance =
        new Instance(
            String.valueOf(config.get(StreamsConfig.STATE_DIR_CONFIG)),
            String.valueOf(config.get(StreamsConfig.APPLICATION_ID_CONFIG)),
            (Long) requireNonNull(parsed.get(VarveConfig.BUDGET_BYTES)));
    Object given = config.get(VarveConfig.BUDGET);
    if (given != null && !(given instanceof Budget)) {
      throw new ConfigException(
          VarveConfig.BUDGET,
          given,
          "must be a Budget; give a size as " + VarveConfig.BUDGET_BYTES);
    }
    return new Settings(
        given instanceof Budget budget
            ? budget
            : BUDGETS.computeIfAbsent(instance, it -> Budget.ofBytes(it.bytes())),
        Duration.ofMillis((Long) requireNonNull(parsed.get(VarveConfig.FLUSH_INTERVAL_MS))),
        StreamsConfig.EXACTLY_ONCE_V2.equals(config.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG)),
        // Kafka 4.3 does not know the setting, and ignores it.
        Boolean.TRUE.equals(parsed.get(TRANSACTIONAL))
            && StreamsConfig.configDef().names().contains(TRANSACTIONAL));
  }
}

package dev.varve.streams;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Keeps the state of the DSL in Varve. Name this class as {@code dsl.store.suppliers.class}. It has
 * no state, and it and its suppliers are thread-safe.
 *
 * <p>The {@linkplain dev.varve.streams package} says what the stores themselves throw, and which
 * threads may use them.
 *
 * @see VarveConfig
 * @see VarveStores
 */
public final class VarveDslStoreSuppliers implements DslStoreSuppliers {
  /** For Kafka, or for {@code Materialized.withStoreType}. */
  public VarveDslStoreSuppliers() {}

  /**
   * Checks the settings of {@link VarveConfig}, so that a bad one fails now and not once a task
   * starts. Each store reads them from its own task.
   *
   * @throws ConfigException if one has the wrong type or is out of range
   * @throws NullPointerException if {@code config} is null
   */
  @Override
  public void configure(Map<String, ?> config) {
    var _ = Settings.of(config);
  }

  /**
   * A supplier of key-value stores in the format that {@code params} names.
   *
   * @throws NullPointerException if {@code params} is null
   */
  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return Suppliers.keyValue(params.name(), params.dslStoreFormat());
  }

  /**
   * A supplier of window stores in the format that {@code params} names, or else timestamped.
   *
   * @throws IllegalArgumentException if a duration is negative or above {@link Long#MAX_VALUE}
   *     milliseconds, or the retention is shorter than the window
   * @throws NullPointerException if {@code params} is null
   */
  @Override
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    DslStoreFormat format = requireNonNullElse(params.dslStoreFormat(), DslStoreFormat.TIMESTAMPED);
    return emitsOnClose(params.emitStrategy())
        ? Suppliers.windowByTime(params, format == DslStoreFormat.HEADERS)
        : Suppliers.window(
            params.name(),
            params.retentionPeriod(),
            params.windowSize(),
            params.retainDuplicates(),
            format);
  }

  /**
   * A supplier of session stores, with headers if {@code params} names that format.
   *
   * @throws IllegalArgumentException if the retention is negative or above {@link Long#MAX_VALUE}
   *     milliseconds
   * @throws NullPointerException if {@code params} is null
   */
  @Override
  public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
    return Suppliers.session(
        params.name(),
        params.retentionPeriod(),
        emitsOnClose(params.emitStrategy()) ? Segments.Order.TIME_AND_KEY : Segments.Order.KEY,
        params.storeFormat());
  }

  private static boolean emitsOnClose(EmitStrategy strategy) {
    return strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
  }
}

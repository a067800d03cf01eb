package dev.varve.streams;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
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
 * Keeps the state of the DSL in Varve. Name this class as {@code dsl.store.suppliers.class}.
 * Thread-safe.
 *
 * @see VarveConfig
 * @see VarveStores
 */
public final class VarveDslStoreSuppliers implements DslStoreSuppliers {
  /** For Kafka, or for {@code Materialized.withStoreType}. */
  public VarveDslStoreSuppliers() {}

  /** Throws {@code ConfigException} for a bad setting now, and not once a task starts. */
  @Override
  public void configure(Map<String, ?> config) {
    var _ = Settings.of(config);
  }

  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return Suppliers.keyValue(params.name(), params.dslStoreFormat());
  }

  @Override
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    return Suppliers.window(
        params.name(),
        params.retentionPeriod(),
        params.windowSize(),
        params.retainDuplicates(),
        params.emitStrategy().type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE,
        requireNonNullElse(params.dslStoreFormat(), DslStoreFormat.TIMESTAMPED));
  }

  @Override
  public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
    return Suppliers.session(params.name(), params.retentionPeriod(), params.storeFormat());
  }
}

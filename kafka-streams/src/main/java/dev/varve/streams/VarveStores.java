package dev.varve.streams;

import java.time.Duration;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Suppliers for the Processor API and for {@code Materialized}, in place of the persistent ones of
 * Kafka's {@code Stores}. Thread-safe.
 *
 * <p>They throw {@code IllegalArgumentException} for a negative duration, or for a retention that
 * is shorter than the window.
 */
public final class VarveStores {
  private VarveStores() {}

  /** For {@code Stores.keyValueStoreBuilder}. */
  public static KeyValueBytesStoreSupplier keyValueStore(String name) {
    return Suppliers.keyValue(name, DslStoreFormat.PLAIN);
  }

  /** For {@code Stores.timestampedKeyValueStoreBuilder}, and for tables of the DSL. */
  public static KeyValueBytesStoreSupplier timestampedKeyValueStore(String name) {
    return Suppliers.keyValue(name, DslStoreFormat.TIMESTAMPED);
  }

  /** For {@code Stores.timestampedKeyValueStoreWithHeadersBuilder}. */
  public static KeyValueBytesStoreSupplier timestampedKeyValueStoreWithHeaders(String name) {
    return Suppliers.keyValue(name, DslStoreFormat.HEADERS);
  }

  /** For {@code Stores.windowStoreBuilder}, and for joins of streams. */
  public static WindowBytesStoreSupplier windowStore(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return Suppliers.window(
        name, retention, windowSize, retainDuplicates, false, DslStoreFormat.PLAIN);
  }

  /** For {@code Stores.timestampedWindowStoreBuilder}, and for windowed aggregations. */
  public static WindowBytesStoreSupplier timestampedWindowStore(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return Suppliers.window(
        name, retention, windowSize, retainDuplicates, false, DslStoreFormat.TIMESTAMPED);
  }

  /** For {@code Stores.timestampedWindowStoreWithHeadersBuilder}. */
  public static WindowBytesStoreSupplier timestampedWindowStoreWithHeaders(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return Suppliers.window(
        name, retention, windowSize, retainDuplicates, false, DslStoreFormat.HEADERS);
  }

  /** For {@code Stores.sessionStoreBuilder}. */
  public static SessionBytesStoreSupplier sessionStore(String name, Duration retention) {
    return Suppliers.session(name, retention, DslStoreFormat.PLAIN);
  }

  /** For {@code Stores.sessionStoreWithHeadersBuilder}. */
  public static SessionBytesStoreSupplier sessionStoreWithHeaders(String name, Duration retention) {
    return Suppliers.session(name, retention, DslStoreFormat.HEADERS);
  }
}

package dev.varve.streams;

import java.time.Duration;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Suppliers for the Processor API and for {@code Materialized}, in place of the persistent ones of
 * Kafka's {@code Stores}. These methods and their suppliers are thread-safe, and touch no file.
 *
 * <p>The {@linkplain dev.varve.streams package} says what the stores themselves throw, and which
 * threads may use them.
 */
public final class VarveStores {
  private VarveStores() {}

  /**
   * For {@code Stores.keyValueStoreBuilder}.
   *
   * @throws NullPointerException if {@code name} is null
   */
  public static KeyValueBytesStoreSupplier keyValueStore(String name) {
    return Suppliers.keyValue(name, DslStoreFormat.PLAIN);
  }

  /**
   * For {@code Stores.timestampedKeyValueStoreBuilder}, and for tables of the DSL.
   *
   * @throws NullPointerException if {@code name} is null
   */
  public static KeyValueBytesStoreSupplier timestampedKeyValueStore(String name) {
    return Suppliers.keyValue(name, DslStoreFormat.TIMESTAMPED);
  }

  /**
   * For {@code Stores.timestampedKeyValueStoreWithHeadersBuilder}.
   *
   * @throws NullPointerException if {@code name} is null
   */
  public static KeyValueBytesStoreSupplier timestampedKeyValueStoreWithHeaders(String name) {
    return Suppliers.keyValue(name, DslStoreFormat.HEADERS);
  }

  /**
   * For {@code Stores.windowStoreBuilder}, and for joins of streams.
   *
   * @param retention how long after its start a window is kept, in stream time
   * @param retainDuplicates whether a put adds a value to its key and window, and replaces none
   * @throws IllegalArgumentException if a duration is negative or above {@link Long#MAX_VALUE}
   *     milliseconds, or the retention is shorter than the window
   * @throws NullPointerException if an argument is null
   */
  public static WindowBytesStoreSupplier windowStore(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return Suppliers.window(name, retention, windowSize, retainDuplicates, DslStoreFormat.PLAIN);
  }

  /**
   * For {@code Stores.timestampedWindowStoreBuilder}, and for windowed aggregations.
   *
   * @param retention how long after its start a window is kept, in stream time
   * @param retainDuplicates whether a put adds a value to its key and window, and replaces none
   * @throws IllegalArgumentException if a duration is negative or above {@link Long#MAX_VALUE}
   *     milliseconds, or the retention is shorter than the window
   * @throws NullPointerException if an argument is null
   */
  public static WindowBytesStoreSupplier timestampedWindowStore(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return Suppliers.window(
        name, retention, windowSize, retainDuplicates, DslStoreFormat.TIMESTAMPED);
  }

  /**
   * For {@code Stores.timestampedWindowStoreWithHeadersBuilder}.
   *
   * @param retention how long after its start a window is kept, in stream time
   * @param retainDuplicates whether a put adds a value to its key and window, and replaces none
   * @throws IllegalArgumentException if a duration is negative or above {@link Long#MAX_VALUE}
   *     milliseconds, or the retention is shorter than the window
   * @throws NullPointerException if an argument is null
   */
  public static WindowBytesStoreSupplier timestampedWindowStoreWithHeaders(
      String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
    return Suppliers.window(name, retention, windowSize, retainDuplicates, DslStoreFormat.HEADERS);
  }

  /**
   * For {@code Stores.sessionStoreBuilder}.
   *
   * @param retention how long after its end a session is kept, in stream time
   * @throws IllegalArgumentException if the retention is negative or above {@link Long#MAX_VALUE}
   *     milliseconds
   * @throws NullPointerException if an argument is null
   */
  public static SessionBytesStoreSupplier sessionStore(String name, Duration retention) {
    return Suppliers.session(name, retention, Segments.Order.KEY, DslStoreFormat.PLAIN);
  }

  /**
   * For {@code Stores.sessionStoreWithHeadersBuilder}.
   *
   * @param retention how long after its end a session is kept, in stream time
   * @throws IllegalArgumentException if the retention is negative or above {@link Long#MAX_VALUE}
   *     milliseconds
   * @throws NullPointerException if an argument is null
   */
  public static SessionBytesStoreSupplier sessionStoreWithHeaders(String name, Duration retention) {
    return Suppliers.session(name, retention, Segments.Order.KEY, DslStoreFormat.HEADERS);
  }
}

package dev.varve.streams.differential;

import dev.varve.streams.VarveDslStoreSuppliers;
import dev.varve.streams.VarveStores;
import java.time.Duration;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/** All that an application changes to change its stores. */
enum Engine {
  ROCKSDB(RocksDBDslStoreSuppliers.class, "CURRENT"),
  VARVE(VarveDslStoreSuppliers.class, "varve.lock");

  final Class<?> dslSuppliers;

  /** The name of a file that only this engine's stores have. */
  final String ownFile;

  Engine(Class<?> dslSuppliers, String ownFile) {
    this.dslSuppliers = dslSuppliers;
    this.ownFile = ownFile;
  }

  KeyValueBytesStoreSupplier keyValues(String name, DslStoreFormat format) {
    return switch (format) {
      case PLAIN ->
          this == VARVE ? VarveStores.keyValueStore(name) : Stores.persistentKeyValueStore(name);
      case TIMESTAMPED ->
          this == VARVE
              ? VarveStores.timestampedKeyValueStore(name)
              : Stores.persistentTimestampedKeyValueStore(name);
      case HEADERS ->
          this == VARVE
              ? VarveStores.timestampedKeyValueStoreWithHeaders(name)
              : Stores.persistentTimestampedKeyValueStoreWithHeaders(name);
    };
  }

  WindowBytesStoreSupplier windows(
      String name, DslStoreFormat format, Duration retention, Duration size, boolean duplicates) {
    return switch (format) {
      case PLAIN ->
          this == VARVE
              ? VarveStores.windowStore(name, retention, size, duplicates)
              : Stores.persistentWindowStore(name, retention, size, duplicates);
      case TIMESTAMPED ->
          this == VARVE
              ? VarveStores.timestampedWindowStore(name, retention, size, duplicates)
              : Stores.persistentTimestampedWindowStore(name, retention, size, duplicates);
      case HEADERS ->
          this == VARVE
              ? VarveStores.timestampedWindowStoreWithHeaders(name, retention, size, duplicates)
              : Stores.persistentTimestampedWindowStoreWithHeaders(
                  name, retention, size, duplicates);
    };
  }

  SessionBytesStoreSupplier sessions(String name, DslStoreFormat format, Duration retention) {
    if (format == DslStoreFormat.HEADERS) {
      return this == VARVE
          ? VarveStores.sessionStoreWithHeaders(name, retention)
          : Stores.persistentSessionStoreWithHeaders(name, retention);
    }
    return this == VARVE
        ? VarveStores.sessionStore(name, retention)
        : Stores.persistentSessionStore(name, retention);
  }
}

package org.apache.kafka.streams.state.internals;

import dev.varve.streams.VarveStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/** Kafka's own suite for window stores, which can only be extended from this package. */
class VarveWindowSuiteTest extends AbstractWindowBytesStoreTest {
  /** Some tests open a second store in one folder, and leave the first open. */
  private int built;

  @Override
  <K, V> WindowStore<K, V> buildWindowStore(
      long retentionMs, long sizeMs, boolean retainDuplicates, Serde<K> keys, Serde<V> values) {
    return Stores.windowStoreBuilder(
            VarveStores.windowStore(
                "store" + built++,
                Duration.ofMillis(retentionMs),
                Duration.ofMillis(sizeMs),
                retainDuplicates),
            keys,
            values)
        .build();
  }
}

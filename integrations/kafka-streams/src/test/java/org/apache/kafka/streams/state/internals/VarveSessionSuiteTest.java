package org.apache.kafka.streams.state.internals;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.streams.VarveStores;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.test.MockRecordCollector;
import org.junit.jupiter.api.Test;

/** Kafka's own suite for session stores, which can only be extended from this package. */
class VarveSessionSuiteTest extends AbstractSessionBytesStoreTest {
  /** Some tests open a second store in one folder, and leave the first open. */
  private int built;

  /** The suite asks what to expect: expiry by segments, and searches by the end of a session. */
  @Override
  StoreType storeType() {
    return StoreType.RocksDBTimeOrderedSessionStoreWithoutIndex;
  }

  @Override
  <K, V> SessionStore<K, V> buildSessionStore(long retentionMs, Serde<K> keys, Serde<V> values) {
    return Stores.sessionStoreBuilder(
            VarveStores.sessionStore("store" + built++, Duration.ofMillis(retentionMs)),
            keys,
            values)
        .build();
  }

  /** The suite's own restores into a store that it has closed. This one restores into a new one. */
  @Test
  @Override
  public void shouldRestore() {
    List<KeyValue<Windowed<String>, Long>> sessions =
        LongStream.of(0, 10, 1000)
            .mapToObj(
                time -> KeyValue.pair(new Windowed<>("a", new SessionWindow(time, time + 1)), time))
            .toList();
    sessions.forEach(it -> sessionStore.put(it.key, it.value));
    List<KeyValue<byte[], byte[]>> changelog =
        ((MockRecordCollector) context.recordCollector())
            .collected().stream()
                .map(it -> KeyValue.pair(((Bytes) it.key()).get(), (byte[]) it.value()))
                .toList();
    sessionStore.close();
    sessionStore = buildSessionStore(RETENTION_PERIOD, Serdes.String(), Serdes.Long());
    sessionStore.init(context, sessionStore);

    context.restore(sessionStore.name(), changelog);

    try (KeyValueIterator<Windowed<String>, Long> restored = sessionStore.fetch("a")) {
      assertThat(restored).toIterable().containsExactlyElementsOf(sessions);
    }
  }
}

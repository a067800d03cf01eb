package dev.varve.streams.differential;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.random.RandomGenerator;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.WindowStore;

/** Adds processors that write each record to a store of their own, and output reads of it. */
record Processors(StreamsBuilder builder, Engine engine, Settings settings, List<String> keys) {
  private static final Latin1 SERDE = new Latin1();

  /** Returns what the store answered, if anything. */
  private interface Write<S> {
    Object apply(
        S store, DslStoreFormat format, Record<String, String> record, RandomGenerator random);
  }

  void keyValues() {
    add(
        List.of(PLAIN, TIMESTAMPED, HEADERS),
        (name, format) -> {
          var supplier = engine.keyValues(name, format);
          return switch (format) {
            case PLAIN -> Stores.keyValueStoreBuilder(supplier, SERDE, SERDE);
            case TIMESTAMPED -> Stores.timestampedKeyValueStoreBuilder(supplier, SERDE, SERDE);
            case HEADERS ->
                Stores.timestampedKeyValueStoreWithHeadersBuilder(supplier, SERDE, SERDE);
          };
        },
        this::writeKeyValue);
  }

  void windows(boolean duplicates) {
    add(
        List.of(PLAIN, TIMESTAMPED, HEADERS),
        (name, format) -> {
          var supplier =
              engine.windows(name, format, settings.retention(), settings.size(), duplicates);
          return switch (format) {
            case PLAIN -> Stores.windowStoreBuilder(supplier, SERDE, SERDE);
            case TIMESTAMPED -> Stores.timestampedWindowStoreBuilder(supplier, SERDE, SERDE);
            case HEADERS -> Stores.timestampedWindowStoreWithHeadersBuilder(supplier, SERDE, SERDE);
          };
        },
        Processors::writeWindow);
  }

  void sessions() {
    add(
        List.of(PLAIN, HEADERS),
        (name, format) -> {
          var supplier = engine.sessions(name, format, settings.retention());
          return format == HEADERS
              ? Stores.sessionStoreWithHeadersBuilder(supplier, SERDE, SERDE)
              : Stores.sessionStoreBuilder(supplier, SERDE, SERDE);
        },
        Processors::writeSession);
  }

  /** Adds a store of each format. With the setting for headers, all of them move to that one. */
  private <S extends StateStore> void add(
      List<DslStoreFormat> formats,
      BiFunction<String, DslStoreFormat, StoreBuilder<?>> stores,
      Write<S> write) {
    KStream<String, String> input = builder.stream(Shape.LEFT);
    for (DslStoreFormat first : formats) {
      String name = Shape.QUERIED + first;
      DslStoreFormat format = settings.headers() ? HEADERS : first;
      StoreBuilder<?> store = stores.apply(name, format);
      builder.addStateStore(settings.cacheBytes() > 0 ? store.withCachingEnabled() : store);
      input
          .process(
              () ->
                  new ContextualProcessor<String, String, String, String>() {
                    @Override
                    public void process(Record<String, String> record) {
                      RandomGenerator random =
                          new SplittableRandom(
                              Objects.hash(name, record.value(), record.timestamp()));
                      S own = context().getStateStore(name);
                      String answer = Text.of(write.apply(own, format, record, random));
                      context().forward(record.withKey(name).withValue("write: " + answer));
                      Reads reads = new Reads(random, settings, keys, record.timestamp());
                      context()
                          .forward(
                              record
                                  .withKey(name)
                                  .withValue(Scenario.pick(random, reads.of(own)).answer()));
                    }
                  },
              name)
          .to(Shape.OUTPUT);
    }
  }

  private Object writeKeyValue(
      KeyValueStore<String, Object> store,
      DslStoreFormat format,
      Record<String, String> record,
      RandomGenerator random) {
    Object value = value(format, record);
    switch (random.nextInt(8)) {
      case 0 -> {
        return store.delete(record.key());
      }
      case 1 -> {
        return store.putIfAbsent(record.key(), value);
      }
      case 2 ->
          store.putAll(
              List.of(
                  KeyValue.pair(record.key(), value),
                  KeyValue.pair(Scenario.pick(random, keys), value)));
      default -> store.put(record.key(), value);
    }
    return null;
  }

  private static Object writeWindow(
      WindowStore<String, Object> store,
      DslStoreFormat format,
      Record<String, String> record,
      RandomGenerator random) {
    // Coarse starts make writes meet.
    long start = record.timestamp() - (random.nextInt(4) == 0 ? 0 : record.timestamp() % 10_000);
    store.put(record.key(), value(format, record), start);
    return null;
  }

  private static Object writeSession(
      SessionStore<String, Object> store,
      DslStoreFormat format,
      Record<String, String> record,
      RandomGenerator random) {
    List<Windowed<String>> removed = new ArrayList<>();
    if (random.nextInt(4) == 0) {
      try (KeyValueIterator<Windowed<String>, Object> near =
          store.findSessions(record.key(), record.timestamp() - 20_000, record.timestamp())) {
        near.forEachRemaining(row -> removed.add(row.key));
      }
      removed.forEach(store::remove);
    }
    long end = record.timestamp();
    long start = Math.max(0, end - 10_000L * random.nextInt(3));
    store.put(
        new Windowed<>(record.key(), new SessionWindow(start, end)),
        format == HEADERS
            ? AggregationWithHeaders.make(record.value(), record.headers())
            : record.value());
    return removed;
  }

  private static Object value(DslStoreFormat format, Record<String, String> record) {
    return switch (format) {
      case PLAIN -> record.value();
      case TIMESTAMPED -> ValueAndTimestamp.make(record.value(), record.timestamp());
      case HEADERS ->
          ValueTimestampHeaders.make(record.value(), record.timestamp(), record.headers());
    };
  }
}
